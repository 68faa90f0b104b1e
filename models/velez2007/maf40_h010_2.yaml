description: Almost no main effects; heritability about 0.01 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 67 of the umMDR repository; no second source confirms it"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.185, 0.291, 0.234]
  - [0.286, 0.201, 0.277]
  - [0.249, 0.266, 0.166]
