description: Risk only with exactly two minor alleles; the same table as p2
citations:
  - "Ritchie et al. 2003, BMC Bioinformatics 4:28 (model 2)"
loci: [A, B]
maf: 0.5
penetrance:
  - [0, 0, 0.1]
  - [0, 0.05, 0]
  - [0.1, 0, 0]
