description: Almost no main effects; heritability about 0.025 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 51 of the umMDR repository; it agrees digit for digit with epi51 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.495, 0.415, 0.657]
  - [0.429, 0.616, 0.121]
  - [0.552, 0.331, 0.419]
