description: Almost no main effects; heritability about 0.05 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 17 of the umMDR repository; it agrees digit for digit with epi42 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.499, 0.639, 0.765]
  - [0.666, 0.389, 0.083]
  - [0.543, 0.527, 0.953]
