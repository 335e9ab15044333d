"""The finished model: from a user's rows to the table that `assay predict` writes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from assay.assessment.explanations import row_reasons
from assay.assessment.novelty import Novelty
from assay.assessment.ranges import Ranges
from assay.assessment.tasks import Task, task_of
from assay.assessment.thresholds import OperatingPoint
from assay.errors import AssayError
from assay.learning.predictor import Predictor
from assay.learning.workers import allowed_cores, on_all_cores
from assay.model.reference import Lineage, Reference
from assay.parameters import Reading
from assay.storage import stored
from assay.tables.cells import as_text
from assay.tables.layout import RawTable
from assay.tables.names import match_headers
from assay.tables.reading import read_table
from assay.tables.roles import is_whole
from assay.tables.schema import Schema

ROWS_WORTH_THREADS = 200


@stored
@dataclass(frozen=True, eq=False)
class Model:
    schema: Schema
    predictor: Predictor
    novelty: Novelty
    reference: Reference
    lineage: Lineage
    # For the columns that reasons may name: a typical value, by the column's place.
    typical: dict[int, float]
    ranges: Ranges | None = None
    point: OperatingPoint | None = None

    @cached_property
    def task(self) -> Task:
        return task_of(self.schema)

    @property
    def threshold(self) -> float:
        return self.point.threshold if self.point else 0.5

    def predict(self, rows: pd.DataFrame | str | Path, explain: bool = False) -> pd.DataFrame:
        """Predictions for a data frame, whose index is kept, or for a file."""
        if isinstance(rows, pd.DataFrame):
            return self.predict_table(RawTable.of(rows), explain).set_axis(rows.index)
        if not isinstance(rows, str | Path) or not Path(rows).is_file():
            raise AssayError(f"Give a DataFrame or the path of a file, not {rows!r:.80}.")
        with Path(rows).open("rb") as file:
            return self.predict_table(read_table(file, str(rows), Reading.automatic()), explain)

    def predict_table(
        self, table: RawTable, explain: bool = False, decimal: str | None = None
    ) -> pd.DataFrame:
        if match_headers([target := self.schema.target.name], table.cells.columns):
            raise AssayError(
                f'{table.name} holds the target column "{target}". Remove it to predict, or use '
                "`assay monitor` to measure the model on labelled rows."
            )
        x = self.schema.matrix(table, decimal)
        return self.tabulate(table.cells, x, self.scores(x), explain)

    def scores(self, x: np.ndarray) -> np.ndarray:
        if len(x) < ROWS_WORTH_THREADS:
            return self.predictor(x) if len(x) else np.zeros((0, self.task.width))
        pieces = np.array_split(x, max(allowed_cores(), len(x) // 20_000))
        return np.vstack(on_all_cores(Predictor.__call__, self.predictor, pieces))

    def tabulate(
        self, cells: pd.DataFrame, x: np.ndarray, scores: np.ndarray, explain: bool = False
    ) -> pd.DataFrame:
        decided, unfamiliar = self.task.decide(scores, self.threshold), self.novelty(x)
        prediction = self.task.spelled(decided)
        results: dict[str, Any] = {
            "prediction": pd.array(prediction, dtype="str") if self.task.classifies else prediction,
            **self.task.score_columns(scores),
            **(self.ranges.around(decided) if self.ranges else {}),
            "unfamiliar": unfamiliar,
        }
        if self.task.has_threshold:
            results["review"] = (decided == 1) | unfamiliar
        if explain:
            flagged = decided == 1 if self.task.has_threshold else np.ones(len(x), bool)
            results["reasons"] = pd.array(self._reasons(x, flagged, unfamiliar), dtype="str")
        headers = match_headers(self.schema.passed_through, cells.columns)
        passed = {
            free_name(name, results, "input"): _as_it_came(cells[headers[name]])
            for name in self.schema.passed_through
            if name in headers
        }
        return pd.DataFrame(passed | results, copy=False)

    def _reasons(self, x: np.ndarray, flagged: np.ndarray, unfamiliar: np.ndarray) -> np.ndarray:
        features, reasons = self.schema.features, np.full(len(x), "", object)
        if flagged.any():
            reasons[flagged] = row_reasons(
                self.task, self.scores, x[flagged], self.typical, features
            )
        for row in np.flatnonzero(unfamiliar):
            odd = f"unfamiliar: {self.novelty.reason(x[row], features)}"
            reasons[row] = "; ".join(filter(None, [reasons[row], odd]))
        return reasons


def _as_it_came(cells: pd.Series) -> Any:
    """Workbooks hold the serial 17 as 17.0, and may mix numbers with text in one column."""
    cells = cells.infer_objects() if cells.dtype == "object" else cells
    return (as_text(cells) if cells.dtype == "object" or is_whole(cells) else cells).array


def free_name(name: str, taken: Mapping[str, Any] | pd.DataFrame, note: str) -> str:
    """A user's column may be called `score` too."""
    return f"{name} ({note})" if name in taken else name
