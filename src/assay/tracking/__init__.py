"""The MLflow store and registry."""
