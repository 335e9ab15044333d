"""Comparing a new model with the champion, on the test rows that neither has learned from."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from assay.errors import AssayError
from assay.evaluation.label_doubts import LabelDoubt, lost_skill, selection
from assay.model.limits import Limit
from assay.model.model import Model
from assay.model.plant_figures import PlantFigures
from assay.model.usual_skill import UsualSkill
from assay.statistics.bootstrap import Bootstrap, Estimate, Interval, Predictions, clearly_better
from assay.storage import stored
from assay.tables.checks.review import DataReview
from assay.tables.formats.layout import RawTable
from assay.tables.splitting.subsets import Subset
from assay.text.names import label_key, match_headers

MIN_ROWS = 20


@dataclass(frozen=True)
class Incumbent:
    """A champion that loads."""

    in_use: Model
    tested: Model  # the same, unless it went on to learn from its test rows
    skill: UsualSkill


@dataclass(frozen=True)
class Champion:
    version: str
    run_id: str
    incumbent: Incumbent | str  # or why it does not load

    def of_the_same_outcomes(self, model: Model) -> Incumbent | None:
        if isinstance(self.incumbent, str):
            return None
        return self.incumbent if _outcomes(self.incumbent.in_use) == _outcomes(model) else None


@stored("Rivalry")
@dataclass(frozen=True)
class ChampionComparison:
    version: str
    run_id: str
    policy: str | None
    obstacle: str | None = None
    same_scores: bool = False
    rows: int = 0
    ours: dict[str, float] = field(default_factory=dict)
    theirs: dict[str, float] = field(default_factory=dict)
    differences: dict[str, Interval] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # the champion's, of `evaluation`
    breaks_its_promise: bool = False
    label_doubt: LabelDoubt | None = None


def compare_with_champion(
    model: Model, ours: Predictions, test: Subset, champion: Champion, data: DataReview
) -> ChampionComparison:
    """Where the split lets groups cross, both models have seen them, so only rows are left out."""
    comparison = ChampionComparison(champion.version, champion.run_id, policy=None)
    if isinstance(champion.incumbent, str):
        return replace(comparison, obstacle=f"it does not load ({champion.incumbent})")
    if (incumbent := champion.of_the_same_outcomes(model)) is None:
        return replace(comparison, obstacle="it predicts another target or other labels")
    rival, table = incumbent.in_use, test.table
    comparison = replace(
        comparison,
        policy=str(rival.operating_point.policy) if rival.operating_point else None,
        settings=rival.settings.values["evaluation"] if rival.settings else {},
    )
    try:
        x = rival.schema.matrix(RawTable(table.rows, table.name))
    except AssayError:
        return replace(comparison, obstacle=f"it needs columns that {table.name} lacks")

    fair = _new_to(rival, x, test, groups_cross=data.groups_cross)
    if not _are_enough(fair, table.y):
        rival = incumbent.tested
        fair = _new_to(rival, x, test, groups_cross=data.groups_cross)
    theirs = Predictions(rival.scores(x), incumbent.in_use.threshold, rival.novelty(x))
    if same_scores := np.allclose(theirs.scores, ours.scores, rtol=1e-9, atol=1e-9):
        fair = np.arange(len(x))
    elif not _are_enough(fair, table.y):
        return replace(comparison, obstacle=f"only {len(fair)} of the test rows are new to it")
    comparison = replace(comparison, same_scores=same_scores, rows=len(fair))
    rows, ours, theirs = test.take(fair), ours.take(fair), theirs.take(fair)
    in_use = incumbent.in_use
    own = Bootstrap(
        model.task, rows.table.y, rows.units, theirs, measure=PlantFigures.of(in_use)
    ).estimates()
    comparison = _measured(comparison, model, in_use, rows, ours, theirs)
    doubt = selection(in_use.record, own, unlabelled_per_row=data.unlabelled_rows / len(x))
    return replace(
        comparison,
        breaks_its_promise=_breaks_its_promise(in_use, own, comparison),
        label_doubt=doubt or lost_skill(incumbent.skill, rows, ours, theirs),
    )


def _outcomes(model: Model) -> list[str]:
    return [label_key(name) for name in (model.schema.target.name, *model.schema.labels)]


def _new_to(model: Model, x: np.ndarray, test: Subset, *, groups_cross: bool) -> np.ndarray:
    rows, group = test.table.rows, model.schema.name_of("group")
    header = match_headers([group], rows.columns).get(group) if group and not groups_cross else None
    return np.flatnonzero(~model.fingerprint.learned_from(x, rows, header))


def _are_enough(rows: np.ndarray, y: np.ndarray) -> bool:
    return len(rows) >= min(MIN_ROWS, len(y)) and len(np.unique(y[rows])) > 1


def _measured(
    comparison: ChampionComparison,
    model: Model,
    rival: Model,
    rows: Subset,
    ours: Predictions,
    theirs: Predictions,
) -> ChampionComparison:
    task, y = model.task, rows.table.y
    metrics = Bootstrap(task, y, rows.units, ours)
    plant = Bootstrap(task, y, rows.units, ours, measure=_in_common(model, rival))
    return replace(
        comparison,
        ours=plant.values() | metrics.values(),
        theirs=plant.values(theirs) | metrics.values(theirs),
        differences=plant.differences(theirs) | metrics.differences(theirs),
    )


def _breaks_its_promise(
    champion: Model, figures: dict[str, Estimate], comparison: ChampionComparison
) -> bool:
    """Beyond chance, or else where the new model shows on the same rows that it can be kept."""
    if (promise := Limit.promised(champion.operating_point, champion.record)) is None:
        return False
    name = promise.figure
    is_outdone = clearly_better(name, comparison.differences[name])
    return promise.is_contradicted_by(figures[name]) or (
        is_outdone and not promise.admits(figures[name].value)
    )


def _in_common(model: Model, rival: Model) -> PlantFigures:
    """One defect rate and one pair of costs for both. The champion's costs serve if need be."""
    ours, theirs = model.operating_point, rival.operating_point
    if ours and theirs and theirs.policy.kind == "cost" and ours.policy.kind != "cost":
        ours = replace(ours, policy=theirs.policy)
    return PlantFigures(ours, model.intervals)
