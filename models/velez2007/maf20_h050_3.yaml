description: Almost no main effects; heritability about 0.05 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 18 of the umMDR repository; it agrees digit for digit with epi43 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.212, 0.35, 0.116]
  - [0.336, 0.054, 0.495]
  - [0.227, 0.273, 0.495]
