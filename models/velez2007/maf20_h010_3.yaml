description: Almost no main effects; heritability about 0.01 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 58 of the umMDR repository; no second source confirms it"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.26, 0.221, 0.201]
  - [0.204, 0.315, 0.348]
  - [0.339, 0.074, 0.128]
