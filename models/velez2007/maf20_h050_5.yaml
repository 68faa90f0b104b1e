description: Almost no main effects; heritability about 0.05 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 20 of the umMDR repository; it agrees digit for digit with epi45 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.638, 0.488, 0.383]
  - [0.464, 0.765, 0.957]
  - [0.58, 0.562, 0.719]
