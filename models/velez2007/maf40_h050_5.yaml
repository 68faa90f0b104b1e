description: Almost no main effects; heritability about 0.05 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 45 of the umMDR repository; it agrees digit for digit with epi50 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.098, 0.219, 0.302]
  - [0.302, 0.126, 0.121]
  - [0.053, 0.308, 0.136]
