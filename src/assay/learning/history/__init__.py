"""Choosing what a row remembers, on the training folds."""
