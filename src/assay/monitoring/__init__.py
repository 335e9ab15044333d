"""Whether new rows are still like the rows that a model learned from."""
