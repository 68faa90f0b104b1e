description: Almost no main effects; heritability about 0.3 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 50 of the umMDR repository; it agrees digit for digit with epi20 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.091, 0.827, 0.863]
  - [0.869, 0.393, 0.415]
  - [0.738, 0.508, 0.363]
