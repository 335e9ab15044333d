"""The `torch` family: many MLPs that share their weights (TabM, Gorishniy et al. 2025)."""
