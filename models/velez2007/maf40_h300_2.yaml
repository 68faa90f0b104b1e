description: Almost no main effects; heritability about 0.3 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 47 of the umMDR repository; it agrees digit for digit with epi17 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.077, 0.689, 0.417]
  - [0.763, 0.15, 0.491]
  - [0.196, 0.657, 0.247]
