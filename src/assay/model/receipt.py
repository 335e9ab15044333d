"""What it takes to repeat a run: its data, settings and library versions."""

import platform
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from assay import __version__
from assay.errors import without_credentials
from assay.learning.fitter import Fitter
from assay.model.model_file import library_versions
from assay.parameters import Parameters
from assay.tables.ingest import TypedTable
from assay.tables.splits import Split


def receipt(
    table: TypedTable, split: Split, settings: Parameters, defaults: dict[str, Any], fitter: Fitter
) -> dict[str, Any]:
    parameters = _cleaned(settings.model_dump())
    parts = split.table["part"].value_counts().to_dict()
    return {
        "name": settings.name or table.schema.target.name,
        "started": datetime.now(UTC).isoformat(),
        "data": {
            "path": parameters["table"]["path"] or f"data/01_raw/{table.name}",
            "sha256": table.digests[0],
            "rows": table.first_test_row or len(split.table),
            "test_path": parameters["table"]["test_path"],
            "test_sha256": next(iter(table.digests[1:]), None),
        },
        "parameters": parameters,
        "defaults": defaults,
        "seed": settings.seed,
        "split": {"method": split.method, "folds": int(split.table["fold"].nunique()), **parts},
        "versions": {"assay": __version__, "python": platform.python_version()}
        | {name: version(name) for name in ("kedro", "mlflow", "optuna")}
        | library_versions(),
        "fits_reused": fitter.reused,
        "cut": list(dict.fromkeys(fitter.cut)),
    }


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _cleaned(entry) for key, entry in value.items()}
    return without_credentials(value) if isinstance(value, str) else value
