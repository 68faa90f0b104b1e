description: Almost no main effects; heritability about 0.1 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 11 of the umMDR repository; it agrees digit for digit with epi31 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.463, 0.703, 0.431]
  - [0.653, 0.277, 0.806]
  - [0.83, 0.008, 0.129]
