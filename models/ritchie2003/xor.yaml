description: Risk only when exactly one locus is heterozygous
citations:
  - "Ritchie et al. 2003, BMC Bioinformatics 4:28 (model 1)"
loci: [A, B]
maf: 0.5
penetrance:
  - [0, 0.1, 0]
  - [0.1, 0, 0.1]
  - [0, 0.1, 0]
