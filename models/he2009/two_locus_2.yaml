description: Two strong recessive effects that cancel when both are present
citations:
  - "He, Oetting, Brott and Basu 2009, BMC Med Genet 10:127 (two-locus model 2)"
loci: [A, B]
maf: 0.5
logit:
  intercept: -6.9
  A=2: 6.5
  B=2: 6.5
  A=2 & B=2: -13
