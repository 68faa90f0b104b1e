description: Almost no main effects; heritability about 0.01 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 66 of the umMDR repository; no second source confirms it"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.103, 0.063, 0.124]
  - [0.098, 0.086, 0.069]
  - [0.021, 0.147, 0.059]
