description: Almost no main effects; heritability about 0.4 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 28 of the umMDR repository; it agrees digit for digit with epi8 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.805, 0.251, 0.085]
  - [0.002, 0.668, 0.638]
  - [0.83, 0.079, 0.542]
