description: Almost no main effects; heritability about 0.01 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 68 of the umMDR repository; no second source confirms it"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.073, 0.042, 0.015]
  - [0.024, 0.064, 0.059]
  - [0.068, 0.019, 0.095]
