description: An example sweep of allele frequency and heritability, on a pure and a threshold model
models:
  - {name: pure pair, loci: 2, maf: 0.2, pure: {strict: true, seed: 1}}
  - {name: threshold, loci: 2, maf: 0.2, shape: threshold}
model: {prevalence: 0.1}
design: {cases: 200, controls: 200, snps: 20}
grid:
  maf: [0.1, 0.2, 0.3, 0.4]
  heritability: [0.005, 0.01, 0.02, 0.04]
methods:
  mdr: {max_order: 3}
  plr: {max_terms: 3}
success: exact
replicates: 100
seed: 1
