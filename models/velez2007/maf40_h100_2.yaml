description: Almost no main effects; heritability about 0.1 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 37 of the umMDR repository; it agrees digit for digit with epi37 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.469, 0.198, 0.754]
  - [0.337, 0.502, 0.141]
  - [0.339, 0.453, 0.285]
