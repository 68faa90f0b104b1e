description: Almost no main effects; heritability about 0.4 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 27 of the umMDR repository; it agrees digit for digit with epi7 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.895, 0.323, 0.161]
  - [0.068, 0.728, 0.806]
  - [0.925, 0.233, 0.362]
