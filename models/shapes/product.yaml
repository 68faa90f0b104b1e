description: Log-risk rises with the product of the counts of minor alleles
loci: 2
maf: 0.3
shape: product
prevalence: 0.1
