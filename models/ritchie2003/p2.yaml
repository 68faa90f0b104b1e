description: Little or no main effect at MAF 0.5
citations:
  - "Model P2 in Table IV of doi 10.1002/gepi.20304 (2008)"
  - "It appears to be one of the six models of Ritchie, Hahn and Moore 2003, Genet Epidemiol 24:150, but was not checked against that paper"
loci: [A, B]
maf: 0.5
penetrance:
  - [0, 0, 0.1]
  - [0, 0.05, 0]
  - [0.1, 0, 0]
