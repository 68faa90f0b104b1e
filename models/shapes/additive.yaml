description: Risk rises by the same amount with each minor allele
loci: 2
maf: 0.3
shape: additive
prevalence: 0.1
