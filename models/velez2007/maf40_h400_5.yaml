description: Almost no main effects; heritability about 0.4 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 30 of the umMDR repository; it agrees digit for digit with epi10 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.083, 0.891, 0.037]
  - [0.619, 0.271, 0.691]
  - [0.853, 0.079, 0.742]
