description: Two moderate recessive effects that cancel when both are present
citations:
  - "He, Oetting, Brott and Basu 2009, BMC Med Genet 10:127 (two-locus model 7)"
loci: [A, B]
maf: 0.5
logit:
  intercept: -2
  A=2: 1
  B=2: 1
  A=2 & B=2: -2
