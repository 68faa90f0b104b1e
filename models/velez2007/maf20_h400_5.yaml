description: Almost no main effects; heritability about 0.4 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 5 of the umMDR repository; it agrees digit for digit with epi5 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.486, 0.963, 0.512]
  - [0.941, 0.006, 0.899]
  - [0.691, 0.541, 0.614]
