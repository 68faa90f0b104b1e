description: Almost no main effects; heritability about 0.05 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 41 of the umMDR repository; it agrees digit for digit with epi46 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.002, 0.155, 0.214]
  - [0.199, 0.071, 0.022]
  - [0.081, 0.122, 0.135]
