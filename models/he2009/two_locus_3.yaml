description: Two strong recessive main effects, additive in log-odds
citations:
  - "He, Oetting, Brott and Basu 2009, BMC Med Genet 10:127 (two-locus model 3)"
loci: [A, B]
maf: 0.5
logit:
  intercept: -6.9
  A=2: 6.9
  B=2: 6.9
