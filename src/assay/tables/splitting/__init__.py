"""Which rows are learned from, which validate and which test."""
