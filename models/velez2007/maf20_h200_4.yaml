description: Almost no main effects; heritability about 0.2 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 9 of the umMDR repository; it agrees digit for digit with epi24 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.34, 0.637, 0.654]
  - [0.689, 0.017, 0.041]
  - [0.242, 0.866, 0.403]
