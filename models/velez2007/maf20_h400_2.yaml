description: Almost no main effects; heritability about 0.4 at MAF 0.2
citations:
  - "Velez et al. 2007, Genet Epidemiol 31:306-315"
  - "Taken not from the paper but from row 2 of the umMDR repository; it agrees digit for digit with epi2 in the SNPRuler supplement"
loci: [A, B]
maf: 0.2
penetrance:
  - [0.469, 0.956, 0.697]
  - [0.945, 0.019, 0.585]
  - [0.786, 0.407, 0.013]
