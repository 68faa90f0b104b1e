description: Almost no main effects; heritability about 0.3 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 21 of the umMDR repository; it agrees digit for digit with epi11 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.5, 0.926, 0.615]
  - [0.895, 0.131, 0.647]
  - [0.858, 0.16, 0.999]
