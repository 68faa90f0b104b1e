description: Two recessive effects that cancel, unless a third locus carries a minor allele
citations:
  - "He, Oetting, Brott and Basu 2009, BMC Med Genet 10:127 (three-locus model 3)"
  - "Corrected: the paper prints the -8 term on A and B, but its prevalence (0.13) and heritability (23%) follow only with it on B and C"
loci: [A, B, C]
maf: 0.5
logit:
  intercept: -5
  B=2: 4
  C=2: 4
  B=2 & C=2: -8
  A=1 & B=2 & C=2: 5
  A=2 & B=2 & C=2: 6
