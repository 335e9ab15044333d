"""A benchmark case on disk, and its error, computed outside every tool."""

import json
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

METRICS = {"binary": "1-auc", "multiclass": "log_loss", "regression": "rmse"}


@dataclass(frozen=True)
class Case:
    """A folder with train.csv, test_input.csv, test_truth.csv and case.json."""

    folder: Path
    task: str
    target: str
    positive: str | None = None
    group: str | None = None
    time: str | None = None
    unit: str | None = None
    credit: str = ""

    @classmethod
    def read(cls, folder: Path) -> "Case":
        described = json.loads((folder / "case.json").read_text())
        known = {field.name for field in fields(cls)}
        return cls(folder.resolve(), **{key: described[key] for key in known & described.keys()})

    @property
    def name(self) -> str:
        return self.folder.name

    def error(self, predictions: pd.DataFrame) -> float:
        """Score a table in the format of `assay predict` against the true test targets."""
        truth = pd.read_csv(self.folder / "test_truth.csv", dtype=str)[self.target]
        if self.task == "regression":
            return float(np.sqrt(np.mean((truth.astype(float) - predictions["prediction"]) ** 2)))
        if self.task == "binary":
            return 1 - float(roc_auc_score(truth == self.positive, predictions["score"]))
        given = [predictions[f"score_{label}"].iloc[row] for row, label in enumerate(truth)]
        return float(-np.mean(np.log(np.clip(given, 1e-7, 1))))


def find_cases(folder: Path, names: list[str] | None = None) -> list[Case]:
    cases = [Case.read(path.parent) for path in sorted(folder.glob("*/case.json"))]
    return [case for case in cases if not names or case.name in names]
