description: Almost no main effects; heritability about 0.1 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 38 of the umMDR repository; it agrees digit for digit with epi38 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.478, 0.311, 0.864]
  - [0.387, 0.579, 0.263]
  - [0.634, 0.436, 0.138]
