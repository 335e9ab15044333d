"""Assay: from a table of inspection records to a tested, registered model."""

import os
from typing import TYPE_CHECKING, Any

from assay.errors import AssayError

# Plant data is confidential. Both libraries read these when they are imported.
os.environ["KEDRO_DISABLE_TELEMETRY"] = "true"
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"

if TYPE_CHECKING:
    from assay.api import (
        export,
        load,
        monitor,
        predict,
        promote,
        retrain,
        runs,
        threshold,
        train,
        whatif,
        window,
    )

__version__ = "0.1.0"
__all__ = [
    "AssayError",
    "export",
    "load",
    "monitor",
    "predict",
    "promote",
    "retrain",
    "runs",
    "threshold",
    "train",
    "whatif",
    "window",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `assay --help` and a served model do not wait for Kedro.
    if name not in __all__:
        raise AttributeError(f"module 'assay' has no attribute {name!r}")
    import assay.api

    return getattr(assay.api, name)
