"""Catalog datasets: the only way that nodes reach files and MLflow."""
