description: Little or no main effect at MAF 0.1
citations:
  - "Model P3 in Table IV of doi 10.1002/gepi.20304 (2008)"
  - "It appears to be one of the six models of Ritchie, Hahn and Moore 2003, Genet Epidemiol 24:150, but was not checked against that paper"
  - "Edited: one printed 0.08 leaves a main effect that 0.03 removes; the correction is likely, not confirmed"
loci: [A, B]
maf: 0.1
penetrance:
  - [0.03, 0.01, 0.02]
  - [0.01, 0.09, 0.05]
  - [0.02, 0.05, 0.07]
