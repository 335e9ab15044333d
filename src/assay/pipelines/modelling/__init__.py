"""From the training rows to a baseline and candidates."""
