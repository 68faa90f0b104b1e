description: Almost no main effects; heritability about 0.3 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 46 of the umMDR repository; it agrees digit for digit with epi16 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.891, 0.362, 0.48]
  - [0.213, 0.829, 0.601]
  - [0.925, 0.267, 0.685]
