# Every run behind these pages, by experiment and then by the name of its CSV file.
# `wall` and `cpu` are in seconds. `rescored` adds a column of power under other scoring.
# `timed` keeps each method's time, and `verdicts` names a copy of the table of published values.
he2009_two_locus:
  summary:
    overrides: replicates=1000
    figures: [power, error, log_odds]
    verdicts: published.md
    wall: 266
    cpu: 139
  shuffled:
    overrides: "replicates=1000 causal_position=shuffled methods=[mdr]"
    wall: 21
    cpu: 18
  misprint:
    overrides: "replicates=1000 models=[he2009/two_locus_9_as_printed]"
    wall: 18
    cpu: 16
  bayes:
    overrides: "replicates=500 methods=[bayes]"
    wall: 49
    cpu: 85
he2009_three_locus:
  summary:
    overrides: replicates=1000
    figures: [power, error, log_odds]
    verdicts: published.md
    wall: 271
    cpu: 182
  shuffled:
    overrides: "replicates=1000 causal_position=shuffled methods=[mdr]"
    wall: 26
    cpu: 23
  misprint:
    overrides: "replicates=1000 models=[he2009/three_locus_3_as_printed]"
    wall: 19
    cpu: 32
  bayes:
    overrides: "replicates=500 methods=[bayes]"
    wall: 26
    cpu: 48
  bayes_order_4:
    overrides: replicates=500 ~methods.mdr ~methods.plr methods.bayes.max_order=4
    wall: 100
    cpu: 193
motsinger2006:
  summary:
    verdicts: published.md
    rescored: {power_contains: {success: contains}, power_exact: {success: exact}}
    wall: 6090
    cpu: 5546
  prevalence:
    overrides: "conditions=two_loci sample_size=400 prevalence=0.02,0.3"
    wall: 339
    cpu: 602
  small_networks:
    overrides: conditions=two_loci sample_size=400 maf=0.2 ~methods.mdr ~methods.bayes methods.gpnn.max_size=50
    wall: 43
    cpu: 82
ritchie2003_noise:
  summary:
    verdicts: published.md
    wall: 22
    cpu: 33
  both_pairs:
    overrides: heterogeneity=0.5 genotyping_error=0 missing=0 methods.mdr.max_order=4 groups=both
    wall: 9
    cpu: 9
ritchie2003_gpnn:
  summary:
    verdicts: published.md
    rescored: {power_exact: {success: exact}, power_top: {success: top}}
    wall: 48
    cpu: 57
velez2007:
  summary:
    wall: 311
    cpu: 290
heidema2006:
  summary:
    timed: true
    rescored:
      power_top: {success: top}
      power_contains: {success: contains}
      power_proxy: {proxy_r2: 0.5}
      power_top_proxy: {success: top, proxy_r2: 0.5}
    wall: 3041
    cpu: 1657
