description: Almost no main effects; heritability about 0.025 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 55 of the umMDR repository; it agrees digit for digit with epi55 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.272, 0.192, 0.185]
  - [0.172, 0.367, 0.39]
  - [0.345, 0.069, 0.005]
