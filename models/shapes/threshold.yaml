description: Raised risk in carriers at every locus
loci: 2
maf: 0.3
shape: threshold
prevalence: 0.1
