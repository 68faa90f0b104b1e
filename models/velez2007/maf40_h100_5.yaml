description: Almost no main effects; heritability about 0.1 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 40 of the umMDR repository; it agrees digit for digit with epi40 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.539, 0.12, 0.258]
  - [0.165, 0.378, 0.325]
  - [0.123, 0.426, 0.276]
