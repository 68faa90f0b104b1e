description: A dominant allele that raises the risk mostly in smokers
loci: [A]
maf: 0.3
exposures:
  smoking: {frequencies: [0.7, 0.3], levels: [never, ever]}
logit:
  A>=1: 0.1
  smoking=ever: 0.4
  A>=1 & smoking=ever: 0.9
prevalence: 0.1
