description: Model P1 as printed, with a 0.08 that leaves a main effect
citations:
  - "Model P1 in Table IV of doi 10.1002/gepi.20304 (2008)"
  - "It appears to be one of the six models of Ritchie, Hahn and Moore 2003, Genet Epidemiol 24:150, but was not checked against that paper"
loci: [A, B]
maf: 0.25
penetrance:
  - [0.04, 0.1, 0.08]
  - [0.1, 0, 0.1]
  - [0.05, 0.07, 0.08]
