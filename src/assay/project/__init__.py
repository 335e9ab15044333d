"""What makes a folder a Kedro project of Assay: its settings, session, runner and hooks."""

import os

from assay.project.workspace import PACKAGED_CONF

# Kedro sets up its logging when it is imported, and is loud by default.
os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(PACKAGED_CONF / "logging.yml"))
