description: The comparison of methods that Heidema et al. 2006 made in words, measured
citations:
  - Heidema et al. 2006, BMC Genetics 7:23
models:
  - {name: threshold, loci: 2, maf: 0.3, shape: threshold, prevalence: 0.1, heritability: 0.03}
  - {name: xor, loci: 2, maf: 0.5, shape: xor, prevalence: 0.1, heritability: 0.03}
  - {name: xor_trait, loci: 2, maf: 0.5, shape: xor, trait: quantitative, sd: 1, heritability: 0.08}
design:
  cases: 200
  controls: 200
  snps: 10
# A method is left out (null) where it would take too long.
conditions:
  snps_10: {}
  snps_20: {snps: 20}
  snps_100: {snps: 100, methods: {pdm: null}}
  snps_1000:
    snps: 1000
    methods: {pdm: null, lasso: null, cpm: null, rpm: null, stepwise: null}
  correlated: {tags: 1, tag_r2: 0.8, ld_block: 3, ld_r2: 0.8}
  heterogeneity: {heterogeneity: 0.5}
  phenocopy: {phenocopy: 0.5}
  # These replace the model, so threshold and xor share one set of datasets.
  no_interaction: {maf: 0.3, shape: main_effects, methods: {gpnn: null}}
  no_effect: {maf: 0.3, shape: none, heritability: null}
  no_effect_permuted:
    maf: 0.3
    shape: none
    heritability: null
    permutations: 19
    methods:
      {gpnn: null, pdm: null, cpm: null, lasso: null, coupled_logistic: null, review_filters: null}
# `folds: 1` skips a cross-validation that would only estimate the prediction error.
methods:
  single_snp: {}
  stepwise: {max_order: 2, folds: 1}
  lasso: {max_order: 2}
  coupled_logistic: {max_order: 2, folds: 1}
  plr: {}
  pair_logistic: {}
  boost: {}
  neural_network: {}
  pdm: {points: survival}
  gpnn: {}
  set_association: {}
  random_forest: {}
  relieff: {}
  multisurf: {}
  mdr: {max_order: 2}
  mbmdr: {}
  cpm: {}
  rpm: {}
  bayes: {max_order: 2}
  mdr_pairs: {use: mdr, min_order: 2, max_order: 2, folds: 1}
  review_filters:
    use: mdr
    min_order: 2
    max_order: 2
    folds: 1
    filter: [{use: set_association, keep: 10, shuffles: 19}, {use: random_forest, keep: 10}]
  multisurf_filter:
    use: mdr
    min_order: 2
    max_order: 2
    folds: 1
    filter: {use: multisurf, keep: 20}
success: exact
replicates: 100
fresh: 0
seed: 1
