modelling:
  effort: standard     # quick, standard or thorough
  metric: null         # ranks candidates and judges the gate; by default log_loss or rmse
  imbalance: none      # none, weights, oversample or undersample
  early_stopping: true
  # Empty means: plan from the table's shape. Otherwise exactly these are fitted, for example
  #   small_tree: {family: decision_tree, max_depth: 4}
  candidates: {}
  extra_candidates: {} # the same form, fitted as well as the plan
