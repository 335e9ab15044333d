# The example table. It is not made when table.path names a table of your own.
data_generation:
  recipe: weld_line    # or weld_cell (with curves and a lab file), or textbook
  rows: 6000
  failure_rate: 0.08
  batch_effect: 0.4    # spread of the hidden quality that a batch's welds share
  drift: 0.3           # how far the temperature moves over the table, in standard deviations
  missing: 0.02        # share of empty cells among the measurements
