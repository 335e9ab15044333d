"""What it takes to repeat a run: its data, settings and library versions."""

import platform
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from assay import __version__
from assay.learning.fitter import FitLog
from assay.model.model_file import library_versions
from assay.parameters.trees import without_logins
from assay.parameters.versions import RunSettings
from assay.tables.splitting.subsets import Split
from assay.tables.typing.typed_table import TypedTable


def receipt(table: TypedTable, split: Split, settings: RunSettings, log: FitLog) -> dict[str, Any]:
    parameters = without_logins(settings.parameters.model_dump())
    parts = split.table["part"].value_counts().to_dict()
    versions = {"assay": __version__, "python": platform.python_version()}
    versions |= {name: version(name) for name in ("kedro", "mlflow", "optuna")}
    digest, *test_digest = table.digests
    return {
        "name": settings.parameters.name or table.schema.target.name,
        "started": datetime.now(UTC).isoformat(),
        "data": {
            "path": parameters["table"]["path"] or f"data/01_raw/{table.name}",
            "sha256": digest,
            "rows": table.first_test_row or len(split.table),
            "test_path": parameters["table"]["test_path"],
            "test_sha256": test_digest[0] if test_digest else None,
            "attached": table.attached,
        },
        "parameters": parameters,
        "defaults": settings.defaults,
        "seed": settings.parameters.seed,
        "split": {"method": split.method, "folds": int(split.table["fold"].nunique()), **parts},
        "versions": versions | library_versions(),
        "fits_reused": log.reused,
        "cut": log.cuts,
    }
