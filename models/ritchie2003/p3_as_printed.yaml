description: Model P3 as printed, with a 0.08 that leaves a main effect
citations:
  - "Model P3 in Table IV of doi 10.1002/gepi.20304 (2008)"
  - "It appears to be one of the six models of Ritchie, Hahn and Moore 2003, Genet Epidemiol 24:150, but was not checked against that paper"
loci: [A, B]
maf: 0.1
penetrance:
  - [0.08, 0.01, 0.02]
  - [0.01, 0.09, 0.05]
  - [0.02, 0.05, 0.07]
