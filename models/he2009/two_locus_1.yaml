description: Raised risk with three or more minor alleles
citations:
  - "He, Oetting, Brott and Basu 2009, BMC Med Genet 10:127 (two-locus model 1)"
loci: [A, B]
maf: 0.5
logit:
  intercept: -6.9
  A=1 & B=2: 7.31
  A=2 & B=1: 7.31
  A=2 & B=2: 7.31
