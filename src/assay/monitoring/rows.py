"""The rows under watch, with all that the model makes of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from assay.errors import AssayError, quoted
from assay.model.model import Model
from assay.model.plant_figures import WORKLOAD, PlantFigures
from assay.monitoring.periods import RowStructure, find_structure
from assay.parameters.sections import ReadingSettings
from assay.statistics.bootstrap import Bootstrap, Estimate
from assay.statistics.predictions import Predictions
from assay.tables.formats.layout import RawTable
from assay.tables.linking.describing import Parts
from assay.tables.typing.features import Features
from assay.tables.typing.schema import UNSEEN, Column
from assay.text.names import match_headers
from assay.text.wording import counted

MIN_LABELS = 5
ONLY_DEFECTS = "Only defects have a label, so the other rows count as good."


@dataclass(frozen=True)
class MonitoredRows:
    model: Model
    table: RawTable
    x: np.ndarray
    y: np.ndarray  # NaN where there is no label
    predictions: Predictions
    structure: RowStructure

    @classmethod
    def of(cls, model: Model, parts: Parts, reading: ReadingSettings) -> Self:
        schema = model.schema
        table, features = _with_enough_history(parts.table, parts.features(schema))
        if not len(features.x):
            raise AssayError(f"{table.name} has no rows to monitor. Give a table with rows.")
        _refuse_unknown_labels(schema.target, table)
        y = schema.targets(table, reading.decimal)
        structure = find_structure(schema, table, reading)
        if model.operating_point and not schema.limits and _is_a_log_of_defects(y):
            y, table = np.nan_to_num(y), replace(table, notes=[*table.notes, ONLY_DEFECTS])
        return cls(model, table, features.x, y, model.assess(features), structure)

    @property
    def scores(self) -> np.ndarray:
        return self.predictions.scores

    @property
    def unfamiliar(self) -> np.ndarray:
        assert self.predictions.unfamiliar is not None
        return self.predictions.unfamiliar

    @cached_property
    def is_bad(self) -> np.ndarray:
        return self.model.task.defects(self.y) == 1

    @cached_property
    def decided(self) -> np.ndarray:
        return self.model.task.decide(self.scores, self.model.threshold)

    @cached_property
    def lottery(self) -> np.ndarray:
        return self.model.audit_lottery(self.table, self.x)

    @property
    def plant_figures(self) -> PlantFigures:
        """These rows are production, so their own defect rate counts."""
        point = self.model.operating_point
        return PlantFigures(point and replace(point, given_rate=None))

    @cached_property
    def workload(self) -> dict[str, Estimate]:
        any_labels = np.zeros(len(self.x))
        estimates = Bootstrap(
            self.model.task,
            any_labels,
            self.structure.units,
            self.predictions,
            measure=self.plant_figures,
        ).estimates()
        return {name: estimates[name] for name in WORKLOAD if name in estimates}


def _with_enough_history(table: RawTable, features: Features) -> tuple[RawTable, Features]:
    """A table's first rows lack the history that they had in production."""
    if not (count := int(features.lacks_history.sum())):
        return table, features
    if count == len(features.x):
        raise AssayError(
            f"No row of {table.name} has enough earlier rows at the usual pace. Give a longer "
            "stretch, sampled as in training."
        )
    kept = np.flatnonzero(~features.lacks_history)
    notes = [
        *table.notes,
        f"{counted(count, 'row')} with too few earlier ones served only as history.",
    ]
    cells = table.cells.iloc[kept].reset_index(drop=True)
    return replace(table, cells=cells, notes=notes), features.take(kept)


def _is_a_log_of_defects(y: np.ndarray) -> bool:
    return bool(MIN_LABELS <= np.sum(y == 1) < len(y) / 2 and not np.any(y == 0))


def _refuse_unknown_labels(target: Column, table: RawTable) -> None:
    header = match_headers([target.name], table.cells.columns).get(target.name)
    if header is None or not target.levels:
        return
    labels = table.cells[header]
    if len(unknown := labels[target.codes(labels) == UNSEEN].unique()):
        raise AssayError(
            f'"{header}" in {table.name} has {quoted(unknown)}, and the model knows '
            f"{quoted(target.levels)}. Spell them so, or leave those cells empty."
        )
