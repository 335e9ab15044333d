"""Confidence and prediction intervals, drift, novelty, error slices and importance."""
