description: Almost no main effects; heritability about 0.3 at MAF 0.4
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 48 of the umMDR repository; it agrees digit for digit with epi18 in the SNPRuler supplement"
loci: [A, B]
maf: 0.4
penetrance:
  - [0.132, 0.793, 0.274]
  - [0.799, 0.213, 0.514]
  - [0.255, 0.528, 0.793]
