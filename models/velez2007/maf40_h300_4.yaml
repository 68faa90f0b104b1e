description: Almost no main effects; heritability about 0.3 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 49 of the umMDR repository; it agrees digit for digit with epi19 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.611, 0.104, 0.759]
  - [0.18, 0.674, 0.019]
  - [0.532, 0.189, 0.681]
