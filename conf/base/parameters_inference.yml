inference:
  table: null          # like table.path
  query: null
  joins: []
  curves: null
  out: data/07_model_output/predictions.csv
  model: champion      # champion, latest, a version or an exported folder
  explain: false
  audit: null          # the share of the parts that skip review to inspect all the same
