description: GPNN on the 40 models without main effects of Motsinger et al. 2006, beside MDR and bayes
citations:
  - Motsinger, Lee, Mellick and Ritchie 2006, BMC Bioinformatics 7:39
# The paper's tables and prevalences are unpublished. These are random tables of the same kind.
models:
  - {name: pure, loci: 2, maf: 0.2, pure: {strict: false, seed: 1}}
model:
  prevalence: 0.05
conditions:  # eight noise SNPs, or ten with five loci
  two_loci: {loci: 2, snps: 10, methods: {mdr: {min_order: 2, max_order: 2}}}
  three_loci: {loci: 3, snps: 11, methods: {mdr: {min_order: 3, max_order: 3}}}
  four_loci: {loci: 4, snps: 12, methods: {mdr: {min_order: 4, max_order: 4}}}
  five_loci: {loci: 5, snps: 15, methods: {mdr: {min_order: 5, max_order: 5}}}
grid:
  sample_size: [400, 800, 1600]
  maf: [0.2, 0.4]
  heritability: [0.005, 0.01, 0.015, 0.02, 0.03]
methods:
  gpnn: {}
  mdr: {}  # told the number of loci, since its scores count the winners of every order alike
  bayes: {max_order: 5}
success: top
replicates: 100
seed: 1

# The paper's words are read as ranges: much lower is 0.7 or less, and very low 0.2 or less.
published:
  source: Motsinger et al. 2006
  replicates: 100
  values:
    - {at: {sample_size: 400, condition: two_loci, heritability: [0.02, 0.03]}, detector: gpnn, power: [0.95, 1]}
    - {at: {sample_size: 400, condition: two_loci, heritability: 0.01}, detector: gpnn, power: [0.78, 1]}
    - {at: {sample_size: 400, condition: two_loci, heritability: 0.005}, detector: gpnn, power: [0, 0.7], kind: inferred, says: much lower}
    - {at: {sample_size: 400, condition: three_loci, maf: 0.2, heritability: 0.03}, detector: gpnn, power: [0.95, 1]}
    - {at: {sample_size: 400, condition: three_loci, maf: 0.2, heritability: [0.005, 0.01, 0.015]}, detector: gpnn, power: [0, 0.7], kind: inferred, says: much lower}
    - {at: {sample_size: 400, condition: three_loci, maf: 0.4}, detector: gpnn, power: [0, 0.7], kind: inferred, says: much lower}
    - {at: {sample_size: 400, condition: [four_loci, five_loci]}, detector: gpnn, power: [0, 0.2], kind: inferred, says: very low}
    - {at: {sample_size: 800, condition: two_loci}, detector: gpnn, power: [0.66, 1]}
    - {at: {sample_size: 1600, condition: two_loci}, detector: gpnn, power: [0.87, 1]}
