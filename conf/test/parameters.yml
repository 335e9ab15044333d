# A tiny, quick run that still passes through every stage.
use_saved_flags: false
name: test_run

data_generation:
  rows: 600
  failure_rate: 0.2

splitting:
  folds: 3

modelling:
  candidates:
    linear: {}
    lightgbm: {learning_rate: 0.2, num_leaves: 8}

tuning:
  trials: 3
