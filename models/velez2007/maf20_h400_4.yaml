description: Almost no main effects; heritability about 0.4 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 4 of the umMDR repository; it agrees digit for digit with epi4 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.505, 0.988, 0.624]
  - [0.945, 0.085, 0.807]
  - [0.969, 0.116, 0.159]
