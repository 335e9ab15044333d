"""Fitting candidates over folds, searching their settings and combining them."""
