description: A recessive interaction in each of the three pairs
citations:
  - "He, Oetting, Brott and Basu 2009, BMC Med Genet 10:127 (three-locus model 4)"
loci: [A, B, C]
maf: 0.5
logit:
  intercept: -5
  A=2 & B=2: 3
  A=2 & C=2: 3
  B=2 & C=2: 3
