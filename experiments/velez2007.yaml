description: The 70 two-locus models of Velez et al. 2007, across sample sizes and case-control ratios
citations:
  - Velez et al. 2007, Genet Epidemiol 31:306
models: [velez2007/*]
design:
  snps: 20
grid:
  sample_size: [200, 400, 800, 1600]
  control_ratio: [1, 2, 4]
methods:
  mdr: {}
  plr: {}
  bayes: {}
success: exact
replicates: 40  # five tables share each MAF and heritability, which makes 200 datasets
fresh: 0
seed: 1
