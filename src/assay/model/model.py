"""The finished model: from a user's rows to the table that `assay predict` writes."""

import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from assay.compute.threads import allowed_cores, on_all_cores
from assay.errors import AssayError
from assay.learning.limit_risk import LimitRisk, RiskScorer
from assay.learning.predictor import Predictor
from assay.learning.spread import ErrorSpread
from assay.model import audit
from assay.model.fingerprint import TrainingFingerprint
from assay.model.reference import DriftReference
from assay.model.registration import Registration
from assay.model.scored import NO_EXTRAS, Extras, Scored, free_name, passed_through
from assay.model.shifts import why_unfamiliar
from assay.model.track_record import TrackRecord
from assay.parameters.sections import ReadingSettings
from assay.parameters.versions import RunSettings, VersionSettings
from assay.statistics.conformal import ConformalIntervals
from assay.statistics.novelty import NoveltyDetector
from assay.statistics.predictions import Predictions
from assay.statistics.reasons import row_reasons
from assay.statistics.responses import Score
from assay.storage import stored
from assay.tables.formats.layout import RawTable
from assay.tables.formats.reading import TableFile, read_table
from assay.tables.linking.describing import Parts
from assay.tables.linking.scoring import Linker, NewSources
from assay.tables.sources.source import Source
from assay.tables.typing.features import Driver, Features, drivers
from assay.tables.typing.schema import Schema
from assay.tasks.base import Task
from assay.tasks.specified import CONFORMANCE
from assay.text.names import match_headers
from assay.thresholds.choice import OperatingPoint

ROWS_WORTH_THREADS = 200
CHUNK_ROWS = 20_000

Table: TypeAlias = pd.DataFrame | str | Path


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
    # Of a measurement: its typical error, and its probability of being outside the limits.
    spread: ErrorSpread | None = None
    limit_risk: LimitRisk | None = None
    # These follow from the evaluation settings.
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
    def is_extrapolated(self) -> bool:
        return bool(self.limit_risk and self.limit_risk.is_extrapolated)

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

    def of_fold(self, fold: int) -> "Model":
        limit_risk = self.limit_risk and self.limit_risk.of_fold(fold)
        return replace(self, predictor=self.predictor.of_fold(fold), limit_risk=limit_risk)

    def deciding_like(self, other: "Model") -> "Model":
        return replace(self, intervals=other.intervals, operating_point=other.operating_point)

    def predict(
        self,
        rows: Table,
        explain: bool = False,
        audit: float | None = None,
        *,
        join: Table | Sequence[Table] = (),
        curves: Table | None = None,
    ) -> pd.DataFrame:
        """Predictions for a data frame, whose index is kept, or for a file, folder or glob."""
        joins = join if isinstance(join, list | tuple) else [join]
        sources = NewSources(
            _source(rows, "The table"),
            [_source(each, "The joined table") for each in joins],
            None if curves is None else _source(curves, "The table of curves"),
        )
        is_frame = isinstance(rows, pd.DataFrame)
        result = self.score_tables(sources, Extras(explain, audit), is_text=not is_frame)
        scored = result.table
        for note in result.all_notes:
            warnings.warn(note, stacklevel=2)
        scored["prediction"] = self.schema.typed_labels(scored["prediction"])
        # A table in long form has more rows than parts.
        if isinstance(rows, pd.DataFrame) and len(rows) == len(scored):
            return scored.set_axis(rows.index)
        return scored

    def read(self, file: TableFile) -> RawTable:
        return read_table(file.stream, file.name, self.reading, self.schema.input_names)

    def score_tables(
        self, sources: NewSources, extras: Extras = NO_EXTRAS, *, is_text: bool = False
    ) -> Scored:
        """`is_text` says that the plant wrote the table, with its own decimal mark."""
        linker = self._linker if is_text else self._linker_for_programs
        return self.score_parts(linker.whole(sources), extras)

    def linker_for(self, run: RunSettings, *, with_target: bool = False) -> Linker:
        settings = run.starting_from(self.settings).parameters
        return Linker(self.schema, settings.reading, settings.ingestion.duplicates, with_target)

    @cached_property
    def _linker(self) -> Linker:
        ingestion = self.settings.values["ingestion"] if self.settings else {}
        return Linker(self.schema, self.reading, ingestion.get("duplicates", Linker.duplicates))

    @cached_property
    def _linker_for_programs(self) -> Linker:
        return replace(self._linker, reading=self.reading.model_copy(update={"decimal": None}))

    def score_parts(self, parts: Parts, extras: Extras = NO_EXTRAS) -> Scored:
        table, target = parts.table, self.schema.target.name
        if match_headers([target], table.cells.columns):
            raise AssayError(
                f'{table.name} holds the target column "{target}". Remove it to predict, or use '
                "`assay monitor` to measure the model on labelled rows."
            )
        features = parts.features(self.schema)
        is_novel = self.novelty(features.x)
        odd = why_unfamiliar(
            self.schema, self.reference, self.novelty, features.x, is_novel & ~features.falls_short
        )
        lacking = Counter({what: int(rows.sum()) for what, rows in features.shortfalls.items()})
        predictions = self.predictions(features.wide, is_novel | features.falls_short)
        scored = self.tabulate(table, features, predictions, extras)
        return Scored(scored, [*parts.notes, *odd.values()], lacking)

    def unfamiliar(self, features: Features) -> np.ndarray:
        return self.novelty(features.x) | features.falls_short

    def assess(self, features: Features) -> Predictions:
        return self.predictions(features.wide, self.unfamiliar(features))

    def scores(self, x: np.ndarray) -> np.ndarray:
        if not len(x):
            return np.zeros((0, self.task.width))
        return _in_chunks(self.predictor, x)

    def predictions(self, x: np.ndarray, unfamiliar: np.ndarray | None = None) -> Predictions:
        scores, typical_errors, outside = self.scores(x), None, None
        if self.spread:
            typical_errors = self.spread(x, scores[:, 0])
        if self.limit_risk:
            outside = _in_chunks(self.limit_risk, x, scores[:, 0], typical_errors)
        return self.predictions_from(scores, unfamiliar, typical_errors, outside)

    def predictions_from(
        self,
        scores: np.ndarray,
        unfamiliar: np.ndarray | None,
        typical_errors: np.ndarray | None,
        outside: np.ndarray | None,
    ) -> Predictions:
        half_width = None
        if self.intervals and typical_errors is not None:
            half_width = self.intervals.factor * typical_errors
        return Predictions(scores, self.threshold, unfamiliar, half_width, outside)

    def outputs(self, predictions: Predictions) -> dict[str, Any]:
        """The columns of `assay predict` that every call gives."""
        decided = self.task.decide(predictions.scores, self.threshold)
        results: dict[str, Any] = {"prediction": self.task.spelled(decided)}
        results |= self.task.score_columns(predictions.scores)
        if (reach := predictions.half_width) is not None:
            results |= {"lower": decided - reach, "upper": decided + reach}
        if predictions.outside is not None:
            results["score"] = predictions.outside
        results["unfamiliar"] = predictions.unfamiliar
        if self.task.has_threshold:
            results["review"] = predictions.reviewed
        return results

    def tabulate(
        self,
        table: RawTable,
        features: Features,
        predictions: Predictions,
        extras: Extras = NO_EXTRAS,
    ) -> pd.DataFrame:
        x, results = features.x, self.outputs(predictions)
        if self.schema.history:
            results["short_history"] = features.earlier_rows < self.schema.history.rows_needed
        if extras.explain:
            reasons = self._reasons(features, predictions)
            results["reasons"] = pd.array(reasons, dtype="str")
        if extras.audit is not None:
            is_drawn = audit.is_drawn(self.audit_lottery(table, x), extras.audit)
            if self.fingerprint.goes_by_number(passed_through(self.schema, table)):
                audit.check_enough_rows(table.first_row + len(x), extras.audit)
            results["audit"] = is_drawn & ~self.needs_review(predictions)
        return self.identified(table, results)

    def identified(self, table: RawTable, results: dict[str, Any]) -> pd.DataFrame:
        """The results, between the rows' own IDs and the model's name."""
        if self.registration:
            results = results | self.registration.columns
        passed = {
            free_name(name, results, "input"): cells
            for name, cells in passed_through(self.schema, table).items()
        }
        return pd.DataFrame(passed | results, copy=False)

    def needs_review(self, predictions: Predictions) -> np.ndarray:
        assert predictions.unfamiliar is not None
        return predictions.reviewed if self.task.has_threshold else predictions.unfamiliar

    def charted_rows(self, predictions: Predictions) -> np.ndarray:
        """Those whose share the monitoring chart follows."""
        return predictions.flagged if self.task.has_threshold else self.needs_review(predictions)

    def audit_lottery(self, table: RawTable, x: np.ndarray) -> np.ndarray:
        rows = pd.DataFrame(passed_through(self.schema, table), table.first_row + np.arange(len(x)))
        return audit.lottery(self.fingerprint.identities(x, rows), self.seed)

    @cached_property
    def drivers(self) -> list[Driver]:
        """Those that reasons may name."""
        rank = {index: place for place, index in enumerate(self.typical)}
        named = [each for each in drivers(self.schema) if each.indices[0] in rank]
        return sorted(named, key=lambda each: rank[each.indices[0]])

    def _reasons(self, rows: Features, predictions: Predictions) -> np.ndarray:
        """For what the report explains: the risk of passing a limit, or else the scores."""
        task, explained = self.task, predictions
        score: Score = self.scores
        if self.spread and self.limit_risk and not self.is_extrapolated:
            score = partial(_in_chunks, RiskScorer(self.predictor, self.spread, self.limit_risk))
            task, explained = CONFORMANCE, predictions.of_defects
        wanted = task.needs_reasons(task.decide(explained.scores, self.threshold))
        reasons = np.full(len(rows.x), "", object)
        if wanted.any():
            reasons[wanted] = row_reasons(
                task, score, rows.wide[wanted], self.typical, self.drivers
            )
        assert predictions.unfamiliar is not None
        for row in np.flatnonzero(predictions.unfamiliar):
            lacking = [f"it has {what}" for what, lack in rows.shortfalls.items() if lack[row]]
            why = lacking[0] if lacking else self.novelty.reason(rows.x[row], self.schema.features)
            reasons[row] = "; ".join(filter(None, [reasons[row], f"unfamiliar: {why}"]))
        return reasons


def _in_chunks(score: Callable[..., np.ndarray], *arrays: Any) -> np.ndarray:
    """Each of the arrays has one entry for each row."""
    if (rows := len(arrays[0])) < ROWS_WORTH_THREADS:
        return score(*arrays) if rows else np.zeros(0)
    count = max(allowed_cores(), rows // CHUNK_ROWS)
    chunks = zip(*(np.array_split(array, count) for array in arrays), strict=True)
    return np.concatenate(on_all_cores(lambda _, chunk: score(*chunk), None, chunks))


def _source(table: object, name: str) -> Source | RawTable:
    if isinstance(table, pd.DataFrame):
        return RawTable.of(table, name)
    if isinstance(table, str | Path) and (source := Source(str(table))).exists():
        return source
    raise AssayError(f"Give a DataFrame or the path of a file, not {table!r:.80}.")
