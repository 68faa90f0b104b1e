description: Almost no main effects; heritability about 0.01 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 56 of the umMDR repository; no second source confirms it"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.247, 0.301, 0.205]
  - [0.3, 0.173, 0.378]
  - [0.215, 0.357, 0.268]
