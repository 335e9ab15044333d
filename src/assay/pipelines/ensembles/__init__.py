"""From all candidates to the chosen predictor."""
