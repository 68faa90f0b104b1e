description: Almost no main effects; heritability about 0.05 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 42 of the umMDR repository; it agrees digit for digit with epi47 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.188, 0.02, 0.171]
  - [0.032, 0.174, 0.059]
  - [0.134, 0.087, 0.092]
