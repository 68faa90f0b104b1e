description: MDR against penalised logistic regression on the nine two-locus models of He et al. 2009
citations:
  - He, Oetting, Brott and Basu 2009, BMC Med Genet 10:127
models:
  - he2009/two_locus_1
  - he2009/two_locus_2
  - he2009/two_locus_3
  - he2009/two_locus_4
  - he2009/two_locus_5
  - he2009/two_locus_6
  - he2009/two_locus_7
  - he2009/two_locus_8
  - he2009/two_locus_9
design:
  cases: 200
  controls: 200
  snps: 20
  noise_maf: 0.5
  causal_position: first  # as in the paper; ties then go to the causal SNPs
grid:
  maf: [0.1, 0.2, 0.5]
methods:
  mdr: {max_order: 3, folds: 10}
  plr: {max_terms: 3}
success: exact
replicates: 100
seed: 1

# Counts marked inferred are recovered from the paper's p-values. Its words are read as ranges:
# high is 0.8 or more, moderate 0.2 to 0.8, and very little 0.2 or less.
published:
  source: He et al. 2009
  replicates: 100
  values:
    - {at: {model: he2009/two_locus_1, maf: 0.5}, detector: plr, over: mdr, p: 0.2446}
    - {at: {model: he2009/two_locus_2, maf: 0.5}, detector: plr, over: mdr, p: 0.0317}
    - {at: {model: he2009/two_locus_3, maf: 0.5}, detector: plr, over: mdr, p: 0.0115}
    - {at: {model: he2009/two_locus_4, maf: 0.5}, detector: plr, over: mdr, p: [0.00045, 0.0006]}
    - {at: {model: he2009/two_locus_5, maf: 0.5}, detector: plr, over: mdr, p: [0, 0.0001]}
    - {at: {model: he2009/two_locus_6, maf: 0.5}, detector: mdr, over: plr, p: 0.0248}
    - {at: {model: he2009/two_locus_7, maf: 0.5}, detector: mdr, over: plr, p: 0.0069}
    - {at: {model: he2009/two_locus_8, maf: 0.5}, detector: mdr, over: plr, p: [0, 0.0001]}
    - {at: {model: he2009/two_locus_9, maf: 0.5}, detector: mdr, over: plr, p: 0.1548}
    - {at: {model: he2009/two_locus_8, maf: [0.1, 0.2]}, detector: mdr, over: plr}
    - {at: {model: he2009/two_locus_9, maf: 0.2}, detector: plr, over: mdr}
    - {at: {model: he2009/two_locus_1, maf: 0.1}, detector: plr, over: mdr, kind: inferred, says: MDR worsens}
    - {at: {model: he2009/two_locus_1, maf: 0.5}, detector: mdr, power: 0.97, kind: inferred}
    - {at: {model: he2009/two_locus_1, maf: 0.5}, detector: plr, power: 1.00, kind: inferred}
    - {at: {model: he2009/two_locus_2, maf: 0.5}, detector: mdr, power: 0.88, kind: inferred}
    - {at: {model: he2009/two_locus_2, maf: 0.5}, detector: plr, power: 0.97, kind: inferred}
    - {at: {model: he2009/two_locus_3, maf: 0.5}, detector: mdr, power: 0.92, kind: inferred}
    - {at: {model: he2009/two_locus_3, maf: 0.5}, detector: plr, power: 1.00, kind: inferred}
    - {at: {model: he2009/two_locus_6, maf: 0.5}, detector: mdr, power: 0.34, kind: inferred, says: or 0.81}
    - {at: {model: he2009/two_locus_6, maf: 0.5}, detector: plr, power: 0.19, kind: inferred, says: or 0.66}
    - {at: {model: he2009/two_locus_9, maf: 0.5}, detector: mdr, power: [0.50, 0.61], kind: inferred, says: one end or the other}
    - {at: {model: he2009/two_locus_9, maf: 0.5}, detector: plr, power: [0.39, 0.50], kind: inferred, says: one end or the other}
    - {at: {model: he2009/two_locus_1, maf: 0.1}, detector: plr, power: [0.8, 1], kind: inferred, says: high}
    - {at: {model: he2009/two_locus_1, maf: 0.2}, detector: [mdr, plr], power: [0.8, 1], kind: inferred, says: high}
    - {at: {model: [he2009/two_locus_2, he2009/two_locus_3], maf: [0.1, 0.2]}, detector: [mdr, plr], power: [0.8, 1], kind: inferred, says: high}
    - {at: {model: he2009/two_locus_8, maf: 0.1}, detector: plr, power: [0.2, 0.8], kind: inferred, says: moderate}
    - {at: {model: he2009/two_locus_5, maf: 0.5}, property: best_error, loci: [A], value: 0.36}
    - {at: {model: he2009/two_locus_5, maf: 0.5}, property: best_error, value: 0.35}
    - {at: {model: he2009/two_locus_8, maf: [0.1, 0.5]}, property: best_error, loci: [A], value: 0.5}
    - {at: {model: he2009/two_locus_8, maf: 0.5}, property: best_error, value: 0.38}
    - {at: {model: he2009/two_locus_8, maf: 0.1}, property: best_error, value: 0.386, unit: 0.001}
    - {at: {model: he2009/two_locus_1, maf: 0.5}, property: prevalence, value: 0.18}
    - {at: {model: he2009/two_locus_1, maf: 0.5}, property: heritability, value: 0.51}
    - {at: {model: he2009/two_locus_2, maf: 0.5}, property: prevalence, value: 0.15}
    - {at: {model: he2009/two_locus_2, maf: 0.5}, property: heritability, value: 0.29}
    - {at: {model: he2009/two_locus_3, maf: 0.5}, property: prevalence, value: 0.25}
    - {at: {model: he2009/two_locus_3, maf: 0.5}, property: heritability, value: 0.5}
    - {at: {model: he2009/two_locus_4, maf: 0.5}, property: prevalence, value: 0.15}
    - {at: {model: he2009/two_locus_4, maf: 0.5}, property: heritability, value: 0.04}
    - {at: {model: he2009/two_locus_5, maf: 0.5}, property: prevalence, value: 0.18}
    - {at: {model: he2009/two_locus_5, maf: 0.5}, property: heritability, value: 0.19}
    - {at: {model: he2009/two_locus_6, maf: 0.5}, property: prevalence, value: 0.14}
    - {at: {model: he2009/two_locus_6, maf: 0.5}, property: heritability, value: 0.02}
    - {at: {model: he2009/two_locus_7, maf: 0.5}, property: prevalence, value: 0.18}
    - {at: {model: he2009/two_locus_7, maf: 0.5}, property: heritability, value: 0.04}
    - {at: {model: he2009/two_locus_8, maf: 0.5}, property: prevalence, value: 0.19}
    - {at: {model: he2009/two_locus_8, maf: 0.5}, property: heritability, value: 0.035, unit: 0.001}
    - {at: {model: he2009/two_locus_9, maf: 0.5}, property: prevalence, value: 0.48}
    - {at: {model: he2009/two_locus_9, maf: 0.5}, property: heritability, value: 0.06}
