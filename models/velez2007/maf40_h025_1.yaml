description: Almost no main effects; heritability about 0.025 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 61 of the umMDR repository; no second source confirms it"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.166, 0.165, 0.128]
  - [0.114, 0.199, 0.143]
  - [0.281, 0.028, 0.281]
