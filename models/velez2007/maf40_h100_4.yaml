description: Almost no main effects; heritability about 0.1 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 39 of the umMDR repository; it agrees digit for digit with epi39 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.068, 0.299, 0.017]
  - [0.289, 0.044, 0.285]
  - [0.048, 0.262, 0.174]
