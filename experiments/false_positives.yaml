description: False positives with no effect and with main effects only, beside power at one false-positive rate
models: [null/no_effect, null/main_effects, he2009/two_locus_8]
design: {cases: 200, controls: 200, snps: 20}
conditions:
  independent SNPs: {}
  with LD: {tags: 2, tag_r2: 0.6, ld_block: 4, ld_r2: 0.6}
methods:
  mdr: {max_order: 3}
  plr: {max_terms: 3}
  boost: {}
success: exact
replicates: 500
calibration: 1000
seed: 1
