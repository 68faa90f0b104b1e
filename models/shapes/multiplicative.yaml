description: Each minor allele multiplies the risk
loci: 2
maf: 0.3
shape: multiplicative
prevalence: 0.1
