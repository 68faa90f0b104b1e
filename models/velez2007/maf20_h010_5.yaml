description: Almost no main effects; heritability about 0.01 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 60 of the umMDR repository; no second source confirms it"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.558, 0.616, 0.674]
  - [0.632, 0.5, 0.418]
  - [0.546, 0.674, 0.395]
