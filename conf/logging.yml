# Assay prints its own progress and errors. Set a level to INFO to hear from the libraries.
version: 1
incremental: true
loggers:
  kedro: {level: CRITICAL}
  kedro_viz: {level: ERROR}
  distributed: {level: CRITICAL}
