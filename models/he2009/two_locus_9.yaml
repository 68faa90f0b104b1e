description: Raised risk in carriers at both loci, except double homozygotes
citations:
  - "He, Oetting, Brott and Basu 2009, BMC Med Genet 10:127 (two-locus model 9)"
  - "Corrected: the paper prints -1 as the last coefficient, but its prevalence (0.48) and heritability (6%) follow only from +1"
loci: [A, B]
maf: 0.5
logit:
  intercept: -0.575
  A=1 & B=1: 1
  A=1 & B=2: 1
  A=2 & B=1: 1
