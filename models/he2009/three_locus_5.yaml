description: One heterozygote main effect and a three-way recessive interaction
citations:
  - "He, Oetting, Brott and Basu 2009, BMC Med Genet 10:127 (three-locus model 5)"
loci: [A, B, C]
maf: 0.5
logit:
  intercept: -5
  C=1: 3
  A=2 & B=2 & C=2: 3
