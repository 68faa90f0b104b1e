description: No interaction; each minor allele multiplies the odds by 1.5
loci: 2
maf: 0.3
shape: {name: main_effects, effect: 1.5}
prevalence: 0.1
