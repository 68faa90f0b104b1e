description: Almost no main effects; heritability about 0.025 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 52 of the umMDR repository; it agrees digit for digit with epi52 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.592, 0.691, 0.743]
  - [0.712, 0.493, 0.419]
  - [0.58, 0.746, 0.504]
