description: Almost no main effects; heritability about 0.05 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 16 of the umMDR repository; it agrees digit for digit with epi41 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.492, 0.664, 0.481]
  - [0.642, 0.33, 0.746]
  - [0.656, 0.396, 0.0]
