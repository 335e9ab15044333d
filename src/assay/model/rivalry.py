"""Comparing a new model with the champion, on the test rows that neither has learned from."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from assay.assessment.intervals import Bootstrap, Interval, Scored
from assay.errors import AssayError
from assay.model.model import Model
from assay.model.study import Study
from assay.storage import stored
from assay.tables.layout import RawTable
from assay.tables.names import label_key, match_headers

FEWEST_ROWS = 20


@dataclass(frozen=True)
class Champion:
    version: str
    run_id: str
    model: Model | str  # or why it does not load


@stored
@dataclass(frozen=True)
class Rivalry:
    version: str
    run_id: str
    policy: str | None
    obstacle: str | None = None
    same_scores: bool = False
    rows: int = 0
    ours: dict[str, float] = field(default_factory=dict)
    theirs: dict[str, float] = field(default_factory=dict)
    differences: dict[str, Interval] = field(default_factory=dict)


def compare_with_champion(model: Model, ours: Scored, study: Study, champion: Champion) -> Rivalry:
    rival, table = champion.model, study.test.table
    policy = None if isinstance(rival, str) or not rival.point else str(rival.point.policy)
    outcome = partial(Rivalry, champion.version, champion.run_id, policy)
    if isinstance(rival, str):
        return outcome(f"it does not load ({rival})")
    if _outcomes(rival) != _outcomes(model):
        return outcome("it predicts another target or other labels")
    try:
        x = rival.schema.matrix(RawTable(table.rows, table.name))
    except AssayError:
        return outcome(f"it needs columns that {table.name} lacks")
    scores = rival.scores(x)
    if np.allclose(scores, ours.scores, rtol=1e-9, atol=1e-9):
        return outcome(same_scores=True)
    group = match_headers([rival.schema.name_of("group") or ""], table.rows.columns).values()
    # Where this split lets groups cross, both models have seen them.
    whole = (
        "groups_shared" not in study.data.audit or not study.data.audit["groups_shared"].iloc[-1]
    )
    fair = ~rival.lineage.learned_from(x, table.rows, next(iter(group), None) if whole else None)
    y = table.y[fair]
    if len(y) < min(FEWEST_ROWS, len(fair)) or len(np.unique(y)) < 2:
        return outcome(f"only {len(y)} of the test rows are new to it")
    ours, theirs = Scored(ours.scores[fair], ours.threshold), Scored(scores[fair], rival.threshold)
    return outcome(
        rows=len(y),
        ours=model.task.measure(y, ours.scores, ours.threshold),
        theirs=model.task.measure(y, theirs.scores, theirs.threshold),
        differences=Bootstrap(model.task, y, study.test.units[fair], ours).differences(theirs),
    )


def _outcomes(model: Model) -> list[str]:
    return [label_key(name) for name in (model.schema.target.name, *model.schema.labels)]
