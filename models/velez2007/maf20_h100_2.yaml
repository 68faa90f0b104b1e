description: Almost no main effects; heritability about 0.1 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 12 of the umMDR repository; it agrees digit for digit with epi32 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.319, 0.507, 0.569]
  - [0.553, 0.105, 0.045]
  - [0.203, 0.777, 0.28]
