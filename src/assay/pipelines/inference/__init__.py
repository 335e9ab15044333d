"""From a model and new rows to predictions."""
