description: Raised risk in minor homozygotes at every locus
loci: 2
maf: 0.3
shape: recessive
prevalence: 0.1
