description: Almost no main effects; heritability about 0.025 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 54 of the umMDR repository; it agrees digit for digit with epi54 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.112, 0.186, 0.128]
  - [0.193, 0.024, 0.138]
  - [0.079, 0.236, 0.251]
