tuning:
  sampler: tpe         # tpe, random or grid
  trials: null         # by default as many as the effort affords; 0 turns tuning off
  candidate: null      # the candidate to tune; by default the best one that has a space below
  pruning: true        # drop a trial whose first folds are worse than the median trial's
  # For each family: a list of choices, or {low, high} with optional log and step.
  spaces:
    lightgbm:
      num_leaves: {low: 4, high: 96, log: true}
      min_data_in_leaf: {low: 2, high: 80, log: true}
      feature_fraction: {low: 0.25, high: 1.0}
      lambda_l2: {low: 0.01, high: 30.0, log: true}
      extra_trees: [false, true]
    hist_gradient_boosting:
      max_leaf_nodes: {low: 4, high: 96, log: true}
      min_samples_leaf: {low: 2, high: 80, log: true}
    extra_trees: &forest
      max_features: {low: 0.15, high: 1.0}
      min_samples_leaf: {low: 1, high: 20, log: true}
    random_forest: *forest
    decision_tree:
      max_depth: {low: 2, high: 20}
      min_samples_leaf: {low: 1, high: 50}
    linear:
      alpha: {low: 0.001, high: 1000.0, log: true}
    svm:
      C: {low: 0.1, high: 100.0, log: true}
    knn:
      neighbours: {low: 3, high: 100, log: true}
    mlp:
      width: {low: 32, high: 256, log: true}
      alpha: {low: 0.0001, high: 1.0, log: true}
      learning_rate: {low: 0.001, high: 0.01, log: true}
    torch:
      learning_rate: {low: 0.001, high: 0.01, log: true}
      dropout: {low: 0.0, high: 0.4}
