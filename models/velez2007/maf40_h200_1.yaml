description: Almost no main effects; heritability about 0.2 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 31 of the umMDR repository; it agrees digit for digit with epi26 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.356, 0.891, 0.809]
  - [0.955, 0.508, 0.611]
  - [0.617, 0.755, 0.63]
