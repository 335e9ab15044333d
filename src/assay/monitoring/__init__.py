"""Whether a model in use still sees the rows that it knows, and keeps its promise."""
