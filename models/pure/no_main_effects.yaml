description: A random table in which no single locus has an effect, though pairs may
loci: 3
maf: 0.2
pure: {strict: false, seed: 1}
heritability: 0.02
prevalence: 0.3
