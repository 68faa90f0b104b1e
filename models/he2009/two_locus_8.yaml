description: Raised risk when exactly one locus is heterozygous
citations:
  - "He, Oetting, Brott and Basu 2009, BMC Med Genet 10:127 (two-locus model 8)"
loci: [A, B]
maf: 0.5
logit:
  intercept: -2
  A=1: 1
  B=1: 1
  A=1 & B=1: -2
