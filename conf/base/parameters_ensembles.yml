ensembles:
  methods: [blend, stack]
  choose: best         # best, simplest (within a standard error of the best), or a candidate's name
  calibrate: true      # where it lowers the log loss across folds
  refit: null          # one fit on all training rows; by default with time order, curves or two folds
  refit_all: false     # register a model that has learned from the test rows too
