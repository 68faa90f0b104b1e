description: Almost no main effects; heritability about 0.4 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 1 of the umMDR repository; it agrees digit for digit with epi1 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.486, 0.96, 0.538]
  - [0.947, 0.004, 0.811]
  - [0.64, 0.606, 0.909]
