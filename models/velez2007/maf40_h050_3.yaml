description: Almost no main effects; heritability about 0.05 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 43 of the umMDR repository; it agrees digit for digit with epi48 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.005, 0.179, 0.251]
  - [0.211, 0.1, 0.026]
  - [0.156, 0.098, 0.156]
