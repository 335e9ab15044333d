"""Features of readings that come in order: the curves of a part, and the history of a row."""
