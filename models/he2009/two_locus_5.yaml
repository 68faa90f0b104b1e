description: Two recessive main effects and a synergistic interaction
citations:
  - "He, Oetting, Brott and Basu 2009, BMC Med Genet 10:127 (two-locus model 5)"
loci: [A, B]
maf: 0.5
logit:
  intercept: -2.197
  A=2: 0.811
  B=2: 0.811
  A=2 & B=2: 1.96
