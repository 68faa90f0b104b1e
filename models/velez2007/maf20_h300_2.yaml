description: Almost no main effects; heritability about 0.3 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 22 of the umMDR repository; it agrees digit for digit with epi12 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.413, 0.851, 0.535]
  - [0.831, 0.008, 0.58]
  - [0.692, 0.268, 0.736]
