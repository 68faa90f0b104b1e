description: Almost no main effects; heritability about 0.01 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 59 of the umMDR repository; no second source confirms it"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.139, 0.188, 0.221]
  - [0.19, 0.111, 0.02]
  - [0.206, 0.051, 0.253]
