# The table and the model are those under `inference`.
whatif:
  changes: []          # such as ["voltage=22", "gas=argon", "speed+=0.5", "wear*=0.8"]
  out: data/07_model_output/whatif.csv
