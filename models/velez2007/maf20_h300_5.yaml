description: Almost no main effects; heritability about 0.3 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 25 of the umMDR repository; no second source confirms it"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.446, 0.844, 0.774]
  - [0.879, 0.044, 0.233]
  - [0.492, 0.796, 0.41]
