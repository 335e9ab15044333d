"""Comparing a new model with the champion, on the test rows that neither has learned from."""

from dataclasses import dataclass, field, replace

import numpy as np

from assay.errors import AssayError
from assay.model.model import Model
from assay.statistics.bootstrap import Bootstrap, Interval, Predictions
from assay.storage import stored
from assay.tables.formats.layout import RawTable
from assay.tables.splitting.subsets import Subset
from assay.text.names import label_key, match_headers

MIN_ROWS = 20


@dataclass(frozen=True)
class Champion:
    version: str
    run_id: str
    model: Model | str  # or why it does not load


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


def compare_with_champion(
    model: Model, ours: Predictions, test: Subset, champion: Champion, *, groups_cross: bool
) -> ChampionComparison:
    """Where the split lets groups cross, both models have seen them, so only rows are left out."""
    incumbent, table = champion.model, test.table
    comparison = ChampionComparison(champion.version, champion.run_id, policy=None)
    if isinstance(incumbent, str):
        return replace(comparison, obstacle=f"it does not load ({incumbent})")
    if incumbent.operating_point:
        comparison = replace(comparison, policy=str(incumbent.operating_point.policy))
    if _outcomes(incumbent) != _outcomes(model):
        return replace(comparison, obstacle="it predicts another target or other labels")
    try:
        x = incumbent.schema.matrix(RawTable(table.rows, table.name))
    except AssayError:
        return replace(comparison, obstacle=f"it needs columns that {table.name} lacks")
    scores = incumbent.scores(x)
    if np.allclose(scores, ours.scores, rtol=1e-9, atol=1e-9):
        return replace(comparison, same_scores=True)

    group = incumbent.schema.name_of("group")
    header = match_headers([group], table.rows.columns).get(group) if group else None
    fair = ~incumbent.fingerprint.learned_from(x, table.rows, None if groups_cross else header)
    y = table.y[fair]
    if len(y) < min(MIN_ROWS, len(fair)) or len(np.unique(y)) < 2:
        return replace(comparison, obstacle=f"only {len(y)} of the test rows are new to it")
    ours = Predictions(ours.scores[fair], ours.threshold)
    theirs = Predictions(scores[fair], incumbent.threshold)
    return replace(
        comparison,
        rows=len(y),
        ours=model.task.measure(y, ours.scores, ours.threshold),
        theirs=model.task.measure(y, theirs.scores, theirs.threshold),
        differences=Bootstrap(model.task, y, test.units[fair], ours).differences(theirs),
    )


def _outcomes(model: Model) -> list[str]:
    return [label_key(name) for name in (model.schema.target.name, *model.schema.labels)]
