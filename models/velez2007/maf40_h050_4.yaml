description: Almost no main effects; heritability about 0.05 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 44 of the umMDR repository; it agrees digit for digit with epi49 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.174, 0.321, 0.154]
  - [0.223, 0.254, 0.245]
  - [0.448, 0.025, 0.424]
