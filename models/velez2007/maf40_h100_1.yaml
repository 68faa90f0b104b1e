description: Almost no main effects; heritability about 0.1 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 36 of the umMDR repository; it agrees digit for digit with epi36 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.137, 0.484, 0.187]
  - [0.482, 0.166, 0.365]
  - [0.193, 0.361, 0.43]
