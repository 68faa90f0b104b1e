description: Almost no main effects; heritability about 0.2 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 8 of the umMDR repository; it agrees digit for digit with epi23 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.577, 0.247, 0.428]
  - [0.227, 0.928, 0.578]
  - [0.586, 0.262, 0.158]
