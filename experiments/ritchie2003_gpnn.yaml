description: GPNN against a back-propagation network on two models of Ritchie et al. 2003
citations:
  - Ritchie et al. 2003, BMC Bioinformatics 4:28
models: [ritchie2003/xor, ritchie2003/diagonal]
design:
  cases: 200
  controls: 200
  snps: 10
methods:
  gpnn: {}
  neural_network: {select: 2}
success: contains  # for gpnn, both SNPs are in at least 7 folds of 10
replicates: 100
seed: 1

published:
  source: Ritchie et al. 2003
  replicates: 100
  values:
    - {at: {}, detector: gpnn, power: 1}
    - {at: {model: ritchie2003/xor}, detector: neural_network, power: [0.8, 1]}
    - {at: {model: ritchie2003/xor}, property: heritability, value: 0.053, unit: 0.001}
    - {at: {model: ritchie2003/diagonal}, property: heritability, value: 0.051, unit: 0.001}
    - {at: {model: ritchie2003/xor}, property: best_error, value: 0.24}
    - {at: {model: ritchie2003/diagonal}, property: best_error, value: 0.18}
