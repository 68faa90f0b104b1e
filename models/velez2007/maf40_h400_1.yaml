description: Almost no main effects; heritability about 0.4 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 26 of the umMDR repository; it agrees digit for digit with epi6 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.077, 0.656, 0.88]
  - [0.892, 0.235, 0.312]
  - [0.174, 0.842, 0.106]
