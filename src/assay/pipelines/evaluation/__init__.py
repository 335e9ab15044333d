"""From the chosen predictor to a finished, tested and judged model."""
