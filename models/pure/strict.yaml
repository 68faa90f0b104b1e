description: A random table in which no smaller set of loci has an effect
loci: 2
maf: 0.2
pure: {strict: true, seed: 1}
heritability: 0.02
prevalence: 0.3
