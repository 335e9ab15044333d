"""Comparing a new model with the champion, on the test rows that neither has learned from."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from assay.errors import AssayError
from assay.evaluation.broken_promise import breaks_its_promise
from assay.evaluation.champion import Champion, Incumbent
from assay.evaluation.label_doubts import LabelDoubt, lost_skill, selection
from assay.model.model import Model
from assay.model.plant_figures import PlantFigures
from assay.model.shifts import unit_change
from assay.statistics.bootstrap import Bootstrap, Interval
from assay.statistics.predictions import Predictions
from assay.storage import stored
from assay.tables.checks.review import DataReview
from assay.tables.linking.context import as_seen_by, has_fair_history
from assay.tables.splitting.subsets import Subset
from assay.tables.typing.features import Features
from assay.text.names import match_headers

MIN_ROWS = 20
AT_THE_THRESHOLD = ("accuracy", "precision", "recall", "f1")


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
    as_tested: bool = False
    unit_changes: list[str] = field(default_factory=list)

    @property
    def champion(self) -> str:
        before = ", before its refit" if self.as_tested else ""
        return f"the champion (version {self.version}{before})"


class Meeting(NamedTuple):
    """Both models on the test rows that are new to the champion."""

    rows: Subset
    ours: Predictions
    theirs: Predictions
    same_scores: bool
    is_enough: bool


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
    if rival.schema.limits and not model.schema.limits:
        return replace(comparison, obstacle="it has limits on the target, which --spec would keep")
    # Under other limits a defect is something else, so only the estimates can be compared.
    point = rival.operating_point if rival.schema.limits == model.schema.limits else None
    comparison = replace(
        comparison,
        policy=str(point.policy) if point else None,
        settings=rival.settings.values["evaluation"] if rival.settings else {},
    )
    try:
        features = as_seen_by(rival.schema, table)
    except AssayError:
        return replace(comparison, obstacle=f"it needs columns that {table.name} lacks")
    if not has_fair_history(features, table, is_ordered=test.ordered).any():
        return replace(comparison, obstacle="it needs earlier rows, which --history would keep")

    def meet(version: Model) -> Meeting:
        theirs = version.deciding_like(rival).assess(features)
        theirs = theirs if point else replace(theirs, outside=None)
        return _meeting(version, features, test, ours, theirs, data.groups_cross)

    x = features.x
    newest = meeting = meet(rival)
    # A refitted champion may know later rows than this model, which has yet to be refitted.
    is_ahead = test.ordered and len(newest.rows.units) < len(x) and model.refits_all
    if as_tested := incumbent.tested is not rival and (is_ahead or not newest.is_enough):
        meeting = meet(incumbent.tested)
    count = len(meeting.rows.units)
    if not meeting.is_enough:
        return replace(comparison, obstacle=f"only {count} of the test rows are new to it")
    comparison = replace(
        comparison,
        same_scores=meeting.same_scores,
        as_tested=as_tested,
        rows=count,
        unit_changes=_unit_changes(rival, x, meeting),
    )
    comparison = _measured(comparison, model, rival, meeting)

    unlabelled = data.unlabelled_rows / len(x)
    return _doubted(comparison, incumbent, newest if newest.is_enough else meeting, unlabelled)


def _meeting(
    rival: Model,
    features: Features,
    test: Subset,
    ours: Predictions,
    theirs: Predictions,
    groups_cross: bool,
) -> Meeting:
    x = features.x
    are_equal = partial(np.allclose, rtol=1e-9, atol=1e-9)
    has_our_risks = theirs.outside is None or are_equal(theirs.risk, ours.risk)
    if are_equal(theirs.scores, ours.scores) and has_our_risks:
        return Meeting(test, ours, theirs, same_scores=True, is_enough=True)
    rows, group = test.table.rows, rival.schema.name_of("group")
    header = match_headers([group], rows.columns).get(group) if group and not groups_cross else None
    is_fair = has_fair_history(features, test.table, is_ordered=test.ordered)
    new = np.flatnonzero(~rival.fingerprint.learned_from(x, rows, header) & is_fair)
    is_enough = len(new) >= min(MIN_ROWS, len(x)) and len(np.unique(test.table.y[new])) > 1
    return Meeting(test.take(new), ours.take(new), theirs.take(new), False, is_enough)


def _unit_changes(champion: Model, x: np.ndarray, meeting: Meeting) -> list[str]:
    schema, usual = champion.schema, champion.reference.columns
    changes = {
        column.name: unit_change(usual[index], x[:, index])
        for index, column in enumerate(schema.features)
        if not (column.formula or column.is_from_curves)
    }
    if champion.intervals:
        changes[schema.target.name] = unit_change(champion.reference.score, meeting.rows.table.y)
    return [
        f'"{name}" seems to have another unit ({words})' for name, words in changes.items() if words
    ]


def _measured(
    comparison: ChampionComparison, model: Model, rival: Model, meeting: Meeting
) -> ChampionComparison:
    rows, ours, theirs = meeting.rows, meeting.ours, meeting.theirs
    task, y = model.task, rows.table.y
    metrics = Bootstrap(task, y, rows.units, ours)
    plant = Bootstrap(task, y, rows.units, ours, measure=_in_common(model, rival))
    differences = plant.differences(theirs, crossed=True) | metrics.differences(theirs)
    crossed = metrics.differences(theirs, crossed=True)
    differences |= {name: crossed[name] for name in AT_THE_THRESHOLD if name in crossed}
    own = plant.values() | metrics.values()
    champions = plant.values(theirs) | metrics.values(theirs)
    return replace(
        comparison,
        ours={name: own[name] for name in champions},
        theirs=champions,
        differences=differences,
    )


def _doubted(
    comparison: ChampionComparison, incumbent: Incumbent, meeting: Meeting, unlabelled: float
) -> ChampionComparison:
    """With what speaks against the champion, or against the labels."""
    champion, rows, theirs = incumbent.in_use, meeting.rows, meeting.theirs
    measure = PlantFigures(champion.operating_point)
    figures = Bootstrap(
        champion.task, rows.table.y, rows.units, theirs, measure=measure
    ).estimates()
    doubt = selection(champion.record, rows, theirs, figures, unlabelled_per_row=unlabelled)
    is_broken = comparison.policy is not None and breaks_its_promise(
        champion, figures, rows, ours=meeting.ours, theirs=theirs
    )
    return replace(
        comparison,
        breaks_its_promise=is_broken,
        label_doubt=doubt or lost_skill(incumbent.skill, rows, meeting.ours, theirs),
    )


def _in_common(model: Model, rival: Model) -> PlantFigures:
    """One defect rate and one pair of costs for both. The champion's costs serve if need be."""
    ours, theirs = model.operating_point, rival.operating_point
    if ours and theirs and theirs.policy.kind == "cost" and ours.policy.kind != "cost":
        ours = replace(ours, policy=theirs.policy)
    return PlantFigures(ours)
