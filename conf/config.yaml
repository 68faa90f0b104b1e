# What an experiment has unless its file or the command line says otherwise.
defaults:
  - backend: local
  - _self_

description: ""
citations: []

models: []
model: {}
design: {}
conditions: {}
grid: {}
tables: 1
methods: {}

seed: 1
replicates: 100
precision: null
min_replicates: 100
max_replicates: 10000
calibration: 0
calibration_null: no_effect
fresh: null
keep_scores: false

success: exact
top_k: 5
alpha: 0.05
proxy_r2: null
groups: either

published: null
