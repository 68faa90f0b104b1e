description: Almost no main effects; heritability about 0.3 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 23 of the umMDR repository; it agrees digit for digit with epi13 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.455, 0.848, 0.897]
  - [0.89, 0.088, 0.016]
  - [0.562, 0.686, 0.467]
