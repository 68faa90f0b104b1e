description: Almost no main effects; heritability about 0.2 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 10 of the umMDR repository; it agrees digit for digit with epi25 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.387, 0.726, 0.734]
  - [0.749, 0.09, 0.034]
  - [0.551, 0.401, 0.724]
