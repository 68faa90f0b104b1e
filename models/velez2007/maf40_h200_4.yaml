description: Almost no main effects; heritability about 0.2 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 34 of the umMDR repository; it agrees digit for digit with epi29 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.506, 0.838, 0.024]
  - [0.603, 0.454, 0.957]
  - [0.729, 0.427, 0.753]
