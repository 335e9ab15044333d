"""The process as a version knows it: its validation rows, and a model to try other settings on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from assay.compute.threads import allowed_cores
from assay.errors import AssayError, quoted
from assay.evaluation.training_archive import TrainingArchive
from assay.improvement.factors import MIN_ROWS, Box, Factor, have_settings, parse_factors
from assay.improvement.goals import Goal, goal_of
from assay.model.model import Model
from assay.parameters.sections import WindowSettings
from assay.statistics.predictions import Predictions
from assay.tables.checks.formulas import exact_formula
from assay.tables.sampling import thinned
from assay.tables.splitting.subsets import Subset
from assay.tables.typing.schema import Schema

# Settings count as tried if their third nearest row is no further than it is for nearly all rows.
NEIGHBOUR, USUAL_SHARE, MIN_REACH = 3, 0.98, 0.15
SUPPORT_ROWS = 4000
OTHER_LEVEL = 100  # standard deviations away


@dataclass(frozen=True, eq=False)
class Process:
    model: Model
    rows: Subset
    held_out: Predictions
    factors: list[Factor]
    goal: Goal

    @classmethod
    def of(cls, model: Model, archive: TrainingArchive, settings: WindowSettings) -> Self:
        _refuse_unsuitable(model, archive)
        # The check needs a model that has not learned from the test rows.
        if archive.tested:
            tested = archive.tested.deciding_like(model)
            model = replace(tested, settings=model.settings, registration=model.registration)
        held = archive.held
        x = held.rows.table.x
        # Format 1 kept no typical error for each row.
        typical_errors = model.spread(x, held.scores[:, 0]) if model.spread else None
        held_out = model.predictions_from(held.scores, None, typical_errors, held.outside)
        factors = parse_factors(settings.adjust, model.schema, x)
        # A gap may itself go with defects, and no window would do away with those.
        known = np.flatnonzero(have_settings(factors, x))
        if len(known) < MIN_ROWS:
            names = quoted(factor.column.name for factor in factors)
            raise AssayError(
                f"A window needs {MIN_ROWS} validation rows with all of {names}, and there are "
                f"{len(known)}. Adjust settings that are recorded together."
            )
        _refuse_tied_columns(model.schema, factors, x)
        goal = goal_of(model, settings.aim, held.rows.table.y)
        return cls(model, held.rows.take(known), held_out.take(known), factors, goal)

    @property
    def x(self) -> np.ndarray:
        return self.rows.table.x

    @cached_property
    def losses(self) -> np.ndarray:
        return self.goal.loss.observed(self.rows.table.y)

    @cached_property
    def positions(self) -> list[int]:
        return [factor.position for factor in self.factors]

    def with_settings(self, rows: np.ndarray, settings: np.ndarray) -> np.ndarray:
        """These rows, each with its row of `settings`, and all else as it really was."""
        changes = dict(zip(self.positions, settings.T, strict=True))
        return self.model.schema.changed(self.x[rows], changes)

    def simulate(self, x: np.ndarray) -> Predictions:
        """Only averages of these are used, so each row takes one fold's models instead of all."""
        pieces = enumerate(np.array_split(x, self.model.predictor.folds))
        return Predictions.joined(
            [self.model.of_fold(fold).predictions(own) for fold, own in pieces]
        )

    def spread_over(self, box: Box, count: int, random: np.random.Generator) -> np.ndarray:
        """Settings that fill the box evenly."""
        return np.column_stack(
            [
                factor.value_in(factor.cell_at(chosen, random.random(count)), random.random(count))
                for factor, chosen in zip(self.factors, box, strict=True)
            ]
        )

    @cached_property
    def tried(self) -> np.ndarray:
        """The settings that parts really ran with."""
        return self.x[:, self.positions]

    def were_tried(self, settings: np.ndarray) -> np.ndarray:
        """Whether parts ran near each of these combinations."""
        tree, scales, reach = self._support
        distances, _ = tree.query(
            settings / scales, [NEIGHBOUR], distance_upper_bound=reach, workers=allowed_cores()
        )
        return np.isfinite(distances[:, 0])

    @cached_property
    def _support(self) -> tuple[KDTree, np.ndarray, float]:
        tried = thinned(self.tried, SUPPORT_ROWS)
        is_category = [bool(factor.column.levels) for factor in self.factors]
        scales = np.where(
            is_category, 1 / OTHER_LEVEL, np.where(np.ptp(tried, axis=0), tried.std(axis=0), 1)
        )
        # The parts of a lot share their settings, which says nothing about the gaps between lots.
        distinct = np.unique(tried / scales, axis=0)
        distances, _ = KDTree(distinct).query(distinct, [NEIGHBOUR + 1])
        distances = distances[distances < OTHER_LEVEL / 2]
        usual = np.quantile(distances, USUAL_SHARE) if len(distances) else 0
        return KDTree(tried / scales), scales, max(float(usual), MIN_REACH)


def _refuse_unsuitable(model: Model, archive: TrainingArchive) -> None:
    if model.schema.detail_names:
        raise AssayError(
            "This model reads curves or earlier rows, and nothing tells how those would change "
            "with a setting. For a window, train one without --curves, --per and --history, "
            "under another --name."
        )
    for finding in archive.summary.data.findings:
        if finding.severity == "blocking":
            raise AssayError(f"This version cannot be trusted with a window. {finding.message}")


def _refuse_tied_columns(schema: Schema, factors: list[Factor], x: np.ndarray) -> None:
    """A column cannot stay as it was if a formula ties it to a setting. The rows do not tell
    which of them follows the other.
    """
    numbers = {c.name: x[:, schema.index_of[c.name]] for c in schema.inputs if not c.levels}
    adjusted = {factor.column.name for factor in factors}
    for name in (factor.column.name for factor in factors if factor.is_continuous):
        terms = exact_formula({key: numbers[key] for key in numbers if key != name}, numbers[name])
        if held := [term for term in terms if term not in adjusted]:
            raise AssayError(
                f'A formula ties "{name}" to {quoted(terms)}, so it cannot change while '
                f"{quoted(held)} stays as it was. Train again with --drop for the column that is "
                "worked out from the others, and give its formula in ingestion.derived."
            )
