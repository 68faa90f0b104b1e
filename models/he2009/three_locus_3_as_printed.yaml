description: Three-locus model 3 as printed, with the -8 term on A and B
citations:
  - "He, Oetting, Brott and Basu 2009, BMC Med Genet 10:127 (three-locus model 3)"
loci: [A, B, C]
maf: 0.5
logit:
  intercept: -5
  B=2: 4
  C=2: 4
  A=2 & B=2: -8
  A=1 & B=2 & C=2: 5
  A=2 & B=2 & C=2: 6
