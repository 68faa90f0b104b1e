description: Almost no main effects; heritability about 0.4 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 29 of the umMDR repository; it agrees digit for digit with epi9 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.307, 0.682, 0.958]
  - [0.997, 0.39, 0.281]
  - [0.012, 0.99, 0.698]
