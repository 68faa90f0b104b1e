description: Almost no main effects; heritability about 0.2 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 7 of the umMDR repository; it agrees digit for digit with epi22 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.507, 0.842, 0.605]
  - [0.845, 0.162, 0.629]
  - [0.581, 0.678, 0.729]
