description: Almost no main effects; heritability about 0.025 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 53 of the umMDR repository; it agrees digit for digit with epi53 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.108, 0.194, 0.186]
  - [0.196, 0.037, 0.045]
  - [0.172, 0.073, 0.13]
