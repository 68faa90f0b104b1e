description: No association; every genotype has the same risk
loci: 2
maf: 0.3
shape: none
prevalence: 0.1
