description: GPNN on the 40 models without main effects of Motsinger et al. 2006, beside MDR and bayes
citations:
  - Motsinger, Lee, Mellick and Ritchie 2006, BMC Bioinformatics 7:39
# The paper's tables and prevalences are unpublished. These are random tables of the same kind.
models:
  - {name: pure, loci: 2, maf: 0.2, pure: {strict: false, seed: 1}}
model:
  prevalence: 0.05
conditions:  # eight noise SNPs, or ten with five loci
  two_loci: {loci: 2, snps: 10}
  three_loci: {loci: 3, snps: 11}
  four_loci: {loci: 4, snps: 12}
  five_loci: {loci: 5, snps: 15}
grid:
  sample_size: [400, 800, 1600]
  maf: [0.2, 0.4]
  heritability: [0.005, 0.01, 0.015, 0.02, 0.03]
methods:
  gpnn: {}
success: top
replicates: 100
seed: 1
