description: Almost no main effects; heritability about 0.01 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 69 of the umMDR repository; no second source confirms it"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.046, 0.127, 0.069]
  - [0.115, 0.067, 0.097]
  - [0.107, 0.069, 0.108]
