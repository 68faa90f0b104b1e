description: Almost no main effects; heritability about 0.025 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 64 of the umMDR repository; no second source confirms it"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.199, 0.072, 0.168]
  - [0.086, 0.187, 0.076]
  - [0.125, 0.108, 0.226]
