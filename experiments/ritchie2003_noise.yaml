description: MDR under four kinds of noise, alone and combined, as in Ritchie, Hahn and Moore 2003
citations:
  - Ritchie, Hahn and Moore 2003, Genet Epidemiol 24:150, as reported by Heidema et al. 2006, BMC Genetics 7:23
# Probably five of the paper's six models.
models: [ritchie2003/xor, ritchie2003/diagonal, ritchie2003/p1, ritchie2003/p3, ritchie2003/p4]
design:  # assumed, as is MDR's largest order
  cases: 200
  controls: 200
  snps: 10
grid:
  heterogeneity: [0, 0.5]
  phenocopy: [0, 0.5]
  genotyping_error: [0, 0.05]
  missing: [0, 0.05]
methods:
  mdr: {max_order: 3}
success: exact
replicates: 1000
fresh: 0
seed: 1

published:
  source: Ritchie, Hahn and Moore 2003
  replicates: 100  # assumed
  values:
    - {at: {heterogeneity: 0, phenocopy: 0, genotyping_error: 0, missing: 0}, detector: mdr, power: [0.8, 1]}
    - {at: {heterogeneity: 0.5, phenocopy: 0.5, genotyping_error: 0, missing: 0}, detector: mdr, power: [0, 0.02], kind: inferred, says: around 1%}
