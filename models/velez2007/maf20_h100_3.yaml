description: Almost no main effects; heritability about 0.1 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 13 of the umMDR repository; no second source confirms it"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.627, 0.393, 0.335]
  - [0.396, 0.779, 0.953]
  - [0.314, 0.997, 0.53]
