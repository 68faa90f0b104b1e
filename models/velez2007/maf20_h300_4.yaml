description: Almost no main effects; heritability about 0.3 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 24 of the umMDR repository; it agrees digit for digit with epi14 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.609, 0.98, 0.98]
  - [0.993, 0.3, 0.275]
  - [0.876, 0.483, 0.683]
