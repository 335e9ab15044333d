"""From a model and new rows to a drift report."""
