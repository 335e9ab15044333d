# The model is the one under `inference`.
window:
  # The settings that can be turned, each alone or with bounds: [speed, "voltage=20:24", "gas=argon,mix"]
  adjust: []
  aim: null            # min, max or a value of a measurement; the good class of many; null: fewer defects
  out: window
