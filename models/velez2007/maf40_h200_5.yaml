description: Almost no main effects; heritability about 0.2 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 35 of the umMDR repository; it agrees digit for digit with epi30 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.393, 0.764, 0.664]
  - [0.85, 0.398, 0.733]
  - [0.406, 0.927, 0.147]
