"""A model on disk, which proves on loading that it still scores as it did."""

from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from assay.errors import AssayError
from assay.model.model import Model
from assay.model.registration import Registration
from assay.storage import archive, stored

DATA_FOLDER, FILE_NAME = "data", "model.assay"
PROBE_ROWS = 16
TOLERANCE = 1e-5
# All that scoring imports.
LIBRARIES = (
    "numpy",
    "scipy",
    "pandas",
    "pyarrow",
    "scikit-learn",
    "lightgbm",
    "safetensors",
    "joblib",
    "threadpoolctl",
    "pydantic",
    "click",
    "charset-normalizer",
    "python-calamine",
    "fsspec",
)


@stored("ModelFile")
@dataclass(frozen=True)
class ModelFile:
    model: Model
    versions: dict[str, str]
    probe_rows: np.ndarray
    probe_scores: np.ndarray
    probe_risks: np.ndarray | None = None  # of being outside the limits


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def save_model(model: Model, path: Path) -> None:
    random = np.random.default_rng(0)
    # Each column is drawn on its own from its reference marks, so no probe row is a real one.
    choices = [[*column.marks, np.nan] for column in model.reference.columns]
    rows = np.column_stack([random.choice(values, PROBE_ROWS) for values in choices])
    details = len(model.schema.detail_names)
    rows = np.hstack([rows, random.normal(size=(PROBE_ROWS, details))])
    probed = model.predictions(rows)
    archive.dump(ModelFile(model, library_versions(), rows, probed.scores, probed.outside), path)


def load_model(path: Path) -> Model:
    """From a model file, or from a folder that `assay export` or MLflow wrote."""
    if path.is_dir():
        if not (path / DATA_FOLDER / FILE_NAME).exists():
            raise AssayError(
                f"`assay export` did not write {path}. For a workspace, use --workspace."
            )
        path = path / DATA_FOLDER / FILE_NAME
    saved = archive.load(path)
    try:
        probed = saved.model.predictions(saved.probe_rows)
        size = max(1, np.abs(saved.probe_scores).max())
        moved = np.abs(probed.scores - saved.probe_scores).max()
        if saved.probe_risks is not None:
            moved = np.maximum(moved, size * np.abs(probed.risk - saved.probe_risks).max())
    except Exception as error:
        # Arrays that do not fit together can fail in any way, in any library.
        raise AssayError(f"{path} is damaged ({error}). Restore it, or train again.") from error
    if not moved <= TOLERANCE * size:
        now = library_versions()
        pins = " ".join(
            f"{name}=={then}" for name, then in saved.versions.items() if now.get(name) != then
        )
        remedy = f"Install what it was trained with (pip install {pins})" if pins else "Restore it"
        raise AssayError(
            f"{path} no longer gives its stored scores: they moved by up to {moved:.2g}. "
            f"{remedy}, or train again."
        )
    registration = Registration.read(path.parent, default_name=saved.model.schema.target.name)
    return replace(saved.model, registration=registration)
