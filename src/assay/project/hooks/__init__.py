"""Kedro hooks: what happens round a run."""
