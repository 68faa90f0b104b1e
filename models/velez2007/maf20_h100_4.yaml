description: Almost no main effects; heritability about 0.1 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 14 of the umMDR repository; it agrees digit for digit with epi34 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.297, 0.54, 0.441]
  - [0.541, 0.072, 0.278]
  - [0.434, 0.293, 0.228]
