"""Arithmetic on scores: metrics, intervals, thresholds, slices, novelty and drift."""
