"""The finished model: from a user's rows to the table that `assay predict` writes."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from assay.compute.threads import allowed_cores, on_all_cores
from assay.errors import AssayError
from assay.learning.predictor import Predictor
from assay.model import audit
from assay.model.fingerprint import TrainingFingerprint
from assay.model.reference import DriftReference
from assay.model.registration import Registration
from assay.model.shifts import why_unfamiliar
from assay.model.track_record import TrackRecord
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


class Extras(NamedTuple):
    """The columns that come on request."""

    explain: bool = False
    audit: float | None = None


NO_EXTRAS = Extras()


class Scored(NamedTuple):
    table: pd.DataFrame
    notes: list[str]  # such as what makes many of its rows unfamiliar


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
    # These come with the release.
    record: TrackRecord | None = None
    registration: Registration | None = None

    def __repr__(self) -> str:
        return f"Model({self.schema.target.name!r}: {self.task.description})"

    @property
    def task(self) -> Task:
        return self.schema.task

    @property
    def threshold(self) -> float:
        return self.operating_point.threshold if self.operating_point else 0.5

    @property
    def seed(self) -> int:
        return int(self.settings.values["seed"]) if self.settings else 0

    @property
    def refits_all(self) -> bool:
        return bool(self.settings and self.settings.values["ensembles"].get("refit_all"))

    @cached_property
    def reading(self) -> ReadingSettings:
        if self.settings is None:
            return ReadingSettings.automatic()
        return ReadingSettings.model_validate(self.settings.values["reading"])

    def predict(
        self, rows: pd.DataFrame | str | Path, explain: bool = False, audit: float | None = None
    ) -> pd.DataFrame:
        """Predictions for a data frame, whose index is kept, or for a file."""
        if isinstance(rows, pd.DataFrame):
            table, decimal = RawTable.of(rows), None
        elif isinstance(rows, str | Path) and Path(rows).is_file():
            with Path(rows).open("rb") as stream:
                table, decimal = self.read(TableFile(stream, str(rows))), self.reading.decimal
        else:
            raise AssayError(f"Give a DataFrame or the path of a file, not {rows!r:.80}.")
        scored, notes = self.predict_table(table, Extras(explain, audit), decimal)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        scored["prediction"] = self.schema.typed_labels(scored["prediction"])
        return scored.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else scored

    def read(self, file: TableFile) -> RawTable:
        return read_table(file.stream, file.name, self.reading, self.schema.input_names)

    def predict_table(
        self, table: RawTable, extras: Extras = NO_EXTRAS, decimal: str | None = None
    ) -> Scored:
        target = self.schema.target.name
        if match_headers([target], table.cells.columns):
            raise AssayError(
                f'{table.name} holds the target column "{target}". Remove it to predict, or use '
                "`assay monitor` to measure the model on labelled rows."
            )
        x = self.schema.matrix(table, decimal)
        unfamiliar = self.novelty(x)
        notes = why_unfamiliar(self.schema, self.reference, self.novelty, x, unfamiliar)
        predictions = self.tabulate(table, x, self.scores(x), unfamiliar, extras)
        return Scored(predictions, list(notes.values()))

    def scores(self, x: np.ndarray) -> np.ndarray:
        if not len(x):
            return np.zeros((0, self.task.width))
        if len(x) < ROWS_WORTH_THREADS:
            return self.predictor(x)
        chunks = np.array_split(x, max(allowed_cores(), len(x) // CHUNK_ROWS))
        return np.vstack(on_all_cores(Predictor.__call__, self.predictor, chunks))

    def tabulate(
        self,
        table: RawTable,
        x: np.ndarray,
        scores: np.ndarray,
        unfamiliar: np.ndarray,
        extras: Extras = NO_EXTRAS,
    ) -> pd.DataFrame:
        decided = self.task.decide(scores, self.threshold)
        results: dict[str, Any] = {"prediction": self.task.spelled(decided)}
        results |= self.task.score_columns(scores)
        if self.intervals:
            results |= self.intervals.around(decided)
        results["unfamiliar"] = unfamiliar
        results |= self.task.review_columns(decided, unfamiliar)
        if extras.explain:
            reasons = self._reasons(x, self.task.needs_reasons(decided), unfamiliar)
            results["reasons"] = pd.array(reasons, dtype="str")
        if extras.audit is not None:
            is_drawn = audit.is_drawn(self.audit_lottery(table, x), extras.audit)
            if self.fingerprint.goes_by_number(self._passed_through(table)):
                audit.check_enough_rows(table.first_row + len(x), extras.audit)
            results["audit"] = is_drawn & ~self.needs_review(decided, unfamiliar)
        if self.registration:
            results |= self.registration.columns
        passed = {
            free_name(name, results, "input"): cells
            for name, cells in self._passed_through(table).items()
        }
        return pd.DataFrame(passed | results, copy=False)

    def needs_review(self, decided: np.ndarray, unfamiliar: np.ndarray) -> np.ndarray:
        return self.task.review_columns(decided, unfamiliar).get("review", unfamiliar)

    def audit_lottery(self, table: RawTable, x: np.ndarray) -> np.ndarray:
        rows = pd.DataFrame(self._passed_through(table), table.first_row + np.arange(len(x)))
        return audit.lottery(self.fingerprint.identities(x, rows), self.seed)

    def _passed_through(self, table: RawTable) -> dict[str, Any]:
        headers = match_headers(self.schema.passed_through, table.cells.columns)
        return {
            name: _as_it_came(table.cells[headers[name]])
            for name in self.schema.passed_through
            if name in headers
        }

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
