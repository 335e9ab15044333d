table:
  path: null           # a file, folder, glob, s3://... or database URL; null uses the example table
  query: null          # the SQL that reads it from a database
  test_path: null      # your own test rows; null holds some out of the table
  joins: []            # tables with more columns for each row
  curves: null         # a table with many readings for each row

# How files are read, in training, prediction and monitoring. Null means: tell from the file.
reading:
  sheet: null          # a workbook's sheet, by name or number from 1; all stacks the like-shaped ones
  header_row: null     # the line that holds the column names, from 1
  encoding: null       # needed for anything but UTF-8, UTF-16 and Windows-1252
  delimiter: null
  decimal: null        # point or comma
  day_first: null      # true if 01/02/2026 is the first of February

# Null or empty means: infer it. A run prints what it inferred.
ingestion:
  target: null
  task: null           # binary, multiclass or regression
  spec: null           # the limits of a measured target, in quotes: "9.5:12", "450:" or ":12.5"
  positive: []         # the label to catch; several are pooled
  negative: []         # the good labels; rows with a label that is neither are left out
  group: null          # rows that share this column's value stay together; false for none
  time: null           # the column that orders the rows; false for none
  ids: []              # passed through to predictions, never learned from
  drop: []
  keep: []             # features, whatever they look like; this also closes a leak finding
  categories: []       # numeric codes to treat as categories
  derived: {}          # such as heat: voltage / travel_speed; put `odd names` in backticks
  gap_codes: {}        # a column's codes for "no reading", such as temp: [-999]; false finds none
  join_on: []          # the key of joins and curves; serial=SN where it has two names
  within: null         # join a log by time instead: its latest earlier row, at most this old (2h)
  duplicates: agree    # of a key's several rows take the cells that agree, or the first or last
  per: null            # the table itself is in long form: one part for each value of this column
  step: null           # the column that orders a curve's readings; false for the file's order
  history: false       # let a row use the inputs of earlier rows
  unit: null           # only of those with its value of this column; this implies history
  earlier_roles: {}    # set by `retrain`: each column's role in the champion; no other is learned from
  earlier_labels: []   # set by `retrain`: a binary champion's labels; many rows of another are refused
