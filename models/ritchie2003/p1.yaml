description: Little or no main effect at MAF 0.25
citations:
  - "Model P1 in Table IV of doi 10.1002/gepi.20304 (2008)"
  - "It appears to be one of the six models of Ritchie, Hahn and Moore 2003, Genet Epidemiol 24:150, but was not checked against that paper"
  - "Edited: one printed 0.08 leaves a main effect that 0.03 removes; the correction is likely, not confirmed"
loci: [A, B]
maf: 0.25
penetrance:
  - [0.04, 0.1, 0.03]
  - [0.1, 0, 0.1]
  - [0.05, 0.07, 0.08]
