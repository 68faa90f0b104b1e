description: Almost no main effects; heritability about 0.2 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 32 of the umMDR repository; it agrees digit for digit with epi27 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.086, 0.536, 0.641]
  - [0.677, 0.275, 0.096]
  - [0.219, 0.413, 0.712]
