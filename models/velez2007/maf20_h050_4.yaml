description: Almost no main effects; heritability about 0.05 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 19 of the umMDR repository; it agrees digit for digit with epi44 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.805, 0.683, 0.638]
  - [0.657, 0.936, 0.989]
  - [0.85, 0.564, 0.866]
