description: Almost no main effects; heritability about 0.2 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 33 of the umMDR repository; it agrees digit for digit with epi28 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.855, 0.339, 0.772]
  - [0.513, 0.651, 0.607]
  - [0.25, 0.999, 0.154]
