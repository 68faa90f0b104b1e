description: Raised risk when an odd number of loci are heterozygous
loci: 2
maf: 0.5
shape: xor
prevalence: 0.1
