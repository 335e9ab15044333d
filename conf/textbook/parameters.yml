# A classroom recipe: three untuned models, one validation set and a fixed threshold.
use_saved_flags: false
name: textbook

data_generation:
  recipe: textbook
  rows: 1000
  failure_rate: 0.06

ingestion:
  group: false
  time: false
  drop: [operator_group, batch_id, inspection_date]

splitting:
  strategy: stratified
  validation: single

modelling:
  metric: f1
  early_stopping: false
  candidates:
    logistic_regression: {family: linear, class_weight: balanced}
    random_forest: {n_estimators: 200, scaling: standard}
    hist_gradient_boosting: {scaling: standard}

tuning:
  trials: 0

ensembles:
  methods: []
  calibrate: false
  refit: false

evaluation:
  threshold: 0.25
