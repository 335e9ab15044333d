splitting:
  strategy: auto       # auto, stratified, grouped or time
  trust: false         # keep the split even where the challenge finds that it flatters
  test_size: null      # by default 0.2, or 0.15 beside a single validation set
  validation: auto     # kfold, single, or auto: single above 60,000 training rows
  validation_size: 0.15
  folds: null          # by default 5, or 8 for up to 2,500 rows unless multiclass or timed
  stratify_on_target: true
  stratify_on: []      # other columns whose mix each part should keep
