description: Almost no main effects; heritability about 0.1 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 15 of the umMDR repository; it agrees digit for digit with epi35 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.332, 0.562, 0.573]
  - [0.583, 0.112, 0.147]
  - [0.399, 0.496, 0.033]
