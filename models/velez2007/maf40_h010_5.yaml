description: Almost no main effects; heritability about 0.01 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 70 of the umMDR repository; no second source confirms it"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.095, 0.122, 0.127]
  - [0.097, 0.129, 0.1]
  - [0.201, 0.044, 0.122]
