description: Three recessive main effects, additive in log-odds
citations:
  - "He, Oetting, Brott and Basu 2009, BMC Med Genet 10:127 (three-locus model 2)"
loci: [A, B, C]
maf: 0.5
logit:
  intercept: -5
  A=2: 3
  B=2: 3
  C=2: 3
