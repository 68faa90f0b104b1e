description: Almost no main effects; heritability about 0.025 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 62 of the umMDR repository; no second source confirms it"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.108, 0.006, 0.08]
  - [0.026, 0.079, 0.046]
  - [0.021, 0.09, 0.025]
