"""Choosing what to fit from the table's shape and the effort, never from the clock.

Each candidate gets a share of a budget of estimated CPU seconds. It shrinks to fit that share,
and is left out if even its smallest useful form does not. The reasons beside the cut-offs say
why each exists. Their exact values were settled on the development tables of docs/benchmarks.md.
"""
