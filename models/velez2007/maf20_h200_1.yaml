description: Almost no main effects; heritability about 0.2 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 6 of the umMDR repository; it agrees digit for digit with epi21 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.428, 0.757, 0.812]
  - [0.788, 0.132, 0.044]
  - [0.559, 0.548, 0.373]
