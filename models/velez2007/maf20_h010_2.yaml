description: Almost no main effects; heritability about 0.01 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 57 of the umMDR repository; no second source confirms it"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.222, 0.276, 0.141]
  - [0.259, 0.169, 0.401]
  - [0.278, 0.128, 0.42]
