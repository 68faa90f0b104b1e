# Four methods of one's own beside a built-in one. Needs Rscript, plink1.9 and scikit-learn.
#   powerstudy check examples/own_methods.yaml
#   powerstudy run examples/own_methods.yaml
models: [he2009/two_locus_8]
design: {cases: 100, controls: 100, snps: 10}
methods:
  boost: {}
  in_python:
    function: pair_chi_square.py:detect
    options: {top: 45}
  in_r:
    command: [Rscript, pair_deviance.R, "{data}", "{out}", "{seed}"]
  plink:
    command: ["{python}", plink_boost.py, plink1.9, "{data}", "{out}"]
    format: bed
    impute: false
  extra_trees:
    estimator: sklearn.ensemble.ExtraTreesClassifier
    options: {n_estimators: 100, min_samples_leaf: 5}
    select: 2
replicates: 20
seed: 1
