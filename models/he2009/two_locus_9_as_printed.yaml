description: Two-locus model 9 as printed, with -1 as its last coefficient
citations:
  - "He, Oetting, Brott and Basu 2009, BMC Med Genet 10:127 (two-locus model 9)"
loci: [A, B]
maf: 0.5
logit:
  intercept: -0.575
  A=1 & B=1: 1
  A=1 & B=2: 1
  A=2 & B=1: -1
