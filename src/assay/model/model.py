"""The finished model: from a user's rows to the table that `assay predict` writes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from assay.compute.threads import allowed_cores, on_all_cores
from assay.errors import AssayError
from assay.learning.predictor import Predictor
from assay.model.fingerprint import TrainingFingerprint
from assay.model.reference import DriftReference
from assay.parameters.sections import ReadingSettings
from assay.parameters.versions import VersionSettings
from assay.statistics.conformal import ConformalIntervals
from assay.statistics.importance import row_reasons
from assay.statistics.novelty import NoveltyDetector
from assay.storage import stored
from assay.tables.formats.layout import RawTable
from assay.tables.formats.reading import TableFile, read_table
from assay.tables.typing.cells import as_text
from assay.tables.typing.roles import is_whole
from assay.tables.typing.schema import Schema
from assay.tasks.base import Task
from assay.text.names import match_headers
from assay.thresholds.choice import OperatingPoint

ROWS_WORTH_THREADS = 200
CHUNK_ROWS = 20_000


@stored("Model")
@dataclass(frozen=True, eq=False, repr=False)
class Model:
    schema: Schema
    predictor: Predictor
    novelty: NoveltyDetector
    reference: DriftReference
    fingerprint: TrainingFingerprint
    # For the columns that reasons may name: a typical value, by the column's index.
    typical: dict[int, float]
    settings: VersionSettings | None  # format 1 kept them beside the model, in the registry
    intervals: ConformalIntervals | None = None
    operating_point: OperatingPoint | None = None

    def __repr__(self) -> str:
        return f"Model({self.schema.target.name!r}: {self.task.description})"

    @property
    def task(self) -> Task:
        return self.schema.task

    @property
    def threshold(self) -> float:
        return self.operating_point.threshold if self.operating_point else 0.5

    @cached_property
    def reading(self) -> ReadingSettings:
        if self.settings is None:
            return ReadingSettings.automatic()
        return ReadingSettings.model_validate(self.settings.values["reading"])

    def predict(self, rows: pd.DataFrame | str | Path, explain: bool = False) -> pd.DataFrame:
        """Predictions for a data frame, whose index is kept, or for a file."""
        if isinstance(rows, pd.DataFrame):
            table = self.predict_table(RawTable.of(rows), explain=explain).set_axis(rows.index)
        elif isinstance(rows, str | Path) and Path(rows).is_file():
            with Path(rows).open("rb") as stream:
                table = self.predict_file(TableFile(stream, str(rows)), explain=explain)
        else:
            raise AssayError(f"Give a DataFrame or the path of a file, not {rows!r:.80}.")
        table["prediction"] = self.schema.typed_labels(table["prediction"])
        return table

    def predict_file(self, file: TableFile, *, explain: bool = False) -> pd.DataFrame:
        table = read_table(file.stream, file.name, self.reading, self.schema.input_names)
        return self.predict_table(table, explain=explain, decimal=self.reading.decimal)

    def predict_table(
        self, table: RawTable, *, explain: bool = False, decimal: str | None = None
    ) -> pd.DataFrame:
        target = self.schema.target.name
        if match_headers([target], table.cells.columns):
            raise AssayError(
                f'{table.name} holds the target column "{target}". Remove it to predict, or use '
                "`assay monitor` to measure the model on labelled rows."
            )
        x = self.schema.matrix(table, decimal)
        return self.tabulate(table.cells, x, self.scores(x), explain=explain)

    def scores(self, x: np.ndarray) -> np.ndarray:
        if not len(x):
            return np.zeros((0, self.task.width))
        if len(x) < ROWS_WORTH_THREADS:
            return self.predictor(x)
        chunks = np.array_split(x, max(allowed_cores(), len(x) // CHUNK_ROWS))
        return np.vstack(on_all_cores(Predictor.__call__, self.predictor, chunks))

    def tabulate(
        self, cells: pd.DataFrame, x: np.ndarray, scores: np.ndarray, *, explain: bool = False
    ) -> pd.DataFrame:
        decided, unfamiliar = self.task.decide(scores, self.threshold), self.novelty(x)
        results: dict[str, Any] = {"prediction": self.task.spelled(decided)}
        results |= self.task.score_columns(scores)
        if self.intervals:
            results |= self.intervals.around(decided)
        results["unfamiliar"] = unfamiliar
        results |= self.task.review_columns(decided, unfamiliar)
        if explain:
            reasons = self._reasons(x, self.task.needs_reasons(decided), unfamiliar)
            results["reasons"] = pd.array(reasons, dtype="str")
        headers = match_headers(self.schema.passed_through, cells.columns)
        passed = {
            free_name(name, results, "input"): _as_it_came(cells[headers[name]])
            for name in self.schema.passed_through
            if name in headers
        }
        return pd.DataFrame(passed | results, copy=False)

    def _reasons(self, x: np.ndarray, wanted: np.ndarray, unfamiliar: np.ndarray) -> np.ndarray:
        features = self.schema.features
        reasons = np.full(len(x), "", object)
        if wanted.any():
            reasons[wanted] = row_reasons(self.task, self.scores, x[wanted], self.typical, features)
        for row in np.flatnonzero(unfamiliar):
            odd = f"unfamiliar: {self.novelty.reason(x[row], features)}"
            reasons[row] = f"{reasons[row]}; {odd}" if reasons[row] else odd
        return reasons


def _as_it_came(cells: pd.Series) -> Any:
    """Workbooks hold the serial 17 as 17.0, and may mix numbers with text in one column."""
    cells = cells.infer_objects() if cells.dtype == "object" else cells
    return (as_text(cells) if cells.dtype == "object" or is_whole(cells) else cells).array


def free_name(name: str, taken: Mapping[str, Any] | pd.DataFrame, note: str) -> str:
    """A user's column may be called `score` too."""
    return f"{name} ({note})" if name in taken else name
