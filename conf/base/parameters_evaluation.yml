# A new version inherits these from the champion, unless you give others. `promotion` is the run's own.
evaluation:
  # max-f1, a number, cost:MISS,FALSE_CALL, capacity:0.05, recall:0.95, precision:0.8 or escapes:0.01
  threshold: max-f1
  confidence: 0.9      # of a recall, precision or escapes promise
  coverage: 0.9        # the share of new parts that lie inside a regression's range
  defect_rate: null    # the share of defects in production, if the table's is not that
  problem: null        # one or two sentences for the top of the report
  unit: part           # what one row stands for
  # Limits on any metric, share_flagged or latency_ms, for example
  #   recall: {min: 0.9}
  requirements: {}
  promotion: auto      # manual leaves the champion alone until `assay promote`
