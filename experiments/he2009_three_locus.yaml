description: MDR against penalised logistic regression on the six three-locus models of He et al. 2009
citations:
  - He, Oetting, Brott and Basu 2009, BMC Med Genet 10:127
models:
  - he2009/three_locus_1
  - he2009/three_locus_2
  - he2009/three_locus_3
  - he2009/three_locus_4
  - he2009/three_locus_5
  - he2009/three_locus_6
design:
  cases: 200
  controls: 200
  snps: 20
  noise_maf: 0.5
  causal_position: first  # as in the paper; ties then go to the causal SNPs
grid:
  maf: [0.1, 0.2, 0.5]
methods:
  mdr: {max_order: 4, folds: 10}
  plr: {max_terms: 4}
success: exact
replicates: 100
seed: 1

# Counts marked inferred are recovered from the paper's p-values. Its words are read as ranges:
# high is 0.8 or more, moderate 0.2 to 0.8, and very little 0.2 or less.
published:
  source: He et al. 2009
  replicates: 100
  values:
    - {at: {model: he2009/three_locus_1, maf: 0.5}, detector: mdr, over: plr, p: 0.4951, either_way: true}
    - {at: {model: he2009/three_locus_2, maf: 0.5}, detector: plr, over: mdr, p: [0, 0.0001]}
    - {at: {model: he2009/three_locus_3, maf: 0.5}, detector: mdr, over: plr, p: [0, 0.0001]}
    - {at: {model: he2009/three_locus_4, maf: 0.5}, detector: mdr, over: plr, p: 1, either_way: true}
    - {at: {model: he2009/three_locus_5, maf: 0.5}, detector: mdr, over: plr, p: 0.0209}
    - {at: {model: he2009/three_locus_6, maf: 0.5}, detector: plr, over: mdr, p: [0, 0.0001]}
    - {at: {model: [he2009/three_locus_2, he2009/three_locus_6], maf: 0.1}, detector: plr, over: mdr}
    - {at: {model: he2009/three_locus_6, maf: 0.2}, detector: mdr, over: plr, p: [0.05, 1], either_way: true, kind: inferred, says: alike}
    - {at: {model: he2009/three_locus_3, maf: 0.5}, detector: mdr, power: 0.25}
    - {at: {model: he2009/three_locus_5, maf: 0.5}, detector: mdr, power: 0.07}
    - {at: {model: he2009/three_locus_5, maf: 0.5}, detector: plr, power: 0}
    - {at: {model: he2009/three_locus_3}, detector: plr, power: [0, 0.05], kind: inferred, says: almost zero}
    - {at: {model: he2009/three_locus_1, maf: 0.5}, detector: [mdr, plr], power: [0.94, 0.97], kind: inferred, says: one at each end}
    - {at: {model: [he2009/three_locus_1, he2009/three_locus_4, he2009/three_locus_5], maf: [0.1, 0.2]}, detector: [mdr, plr], power: [0, 0.2], kind: inferred, says: very little}
    - {at: {model: he2009/three_locus_3, maf: [0.1, 0.2]}, detector: mdr, power: [0, 0.2], kind: inferred, says: very little}
    - {at: {model: he2009/three_locus_1, maf: 0.5}, property: prevalence, value: 0.02}
    - {at: {model: he2009/three_locus_1, maf: 0.5}, property: heritability, value: 0.07}
    - {at: {model: he2009/three_locus_2, maf: 0.5}, property: prevalence, value: 0.17}
    - {at: {model: he2009/three_locus_2, maf: 0.5}, property: heritability, value: 0.47}
    - {at: {model: he2009/three_locus_3, maf: 0.5}, property: prevalence, value: 0.13}
    - {at: {model: he2009/three_locus_3, maf: 0.5}, property: heritability, value: 0.23}
    - {at: {model: he2009/three_locus_4, maf: 0.5}, property: prevalence, value: 0.04}
    - {at: {model: he2009/three_locus_4, maf: 0.5}, property: heritability, value: 0.43}
    - {at: {model: he2009/three_locus_5, maf: 0.5}, property: prevalence, value: 0.06}
    - {at: {model: he2009/three_locus_5, maf: 0.5}, property: heritability, value: 0.05}
    - {at: {model: he2009/three_locus_6, maf: 0.5}, property: prevalence, value: 0.12}
    - {at: {model: he2009/three_locus_6, maf: 0.5}, property: heritability, value: 0.38}
