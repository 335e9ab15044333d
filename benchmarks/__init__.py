"""Measurements of Assay beside its peers and its promises. See docs/benchmarks.md."""
