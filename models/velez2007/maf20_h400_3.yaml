description: Almost no main effects; heritability about 0.4 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 3 of the umMDR repository; it agrees digit for digit with epi3 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.498, 0.954, 0.786]
  - [0.978, 0.038, 0.428]
  - [0.59, 0.821, 0.38]
