description: Little or no main effect at MAF 0.1
citations:
  - "Model P4 in Table IV of doi 10.1002/gepi.20304 (2008)"
  - "It appears to be one of the six models of Ritchie, Hahn and Moore 2003, Genet Epidemiol 24:150, but was not checked against that paper"
loci: [A, B]
maf: 0.1
penetrance:
  - [0.02, 0.007, 0.003]
  - [0.005, 0.07, 0.08]
  - [0.02, 0.001, 0.09]
