# The table and the model are those under `inference`.
monitoring:
  out: monitoring
  drift_size: 0.25     # the population stability index from which a shift matters
  false_alarms: 0.05   # the chance of any alarm on rows like the training rows
