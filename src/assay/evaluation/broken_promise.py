"""Whether the champion looks good on its policy's aim only because it breaks its promise."""

from dataclasses import replace

from assay.evaluation.aims import AIMS, Aim
from assay.model.assembly import validation_scores
from assay.model.limits import Limit
from assay.model.model import Model
from assay.model.plant_figures import PlantFigures
from assay.statistics.bootstrap import Bootstrap, Estimate, clearly_better
from assay.statistics.predictions import Predictions
from assay.tables.splitting.subsets import Subset
from assay.thresholds.choice import choose_operating_point

# Wider than an aim's own, since the champion's threshold is moved to suit these very rows.
MARGIN = 0.25


def breaks_its_promise(
    champion: Model,
    figures: dict[str, Estimate],
    rows: Subset,
    *,
    ours: Predictions,
    theirs: Predictions,
) -> bool:
    """Beyond chance, or else where the new model keeps it on the same rows at a fair price."""
    point = champion.operating_point
    if point is None or (promise := Limit.promised(point, champion.record)) is None:
        return False
    measured = figures[promise.figure]
    if promise.is_contradicted_by(measured):
        return True
    if promise.admits(measured.value):
        return False
    new = Bootstrap(champion.task, rows.table.y, rows.units, ours, measure=PlantFigures(point))
    lead = new.differences(theirs, crossed=True)[promise.figure]
    return clearly_better(promise.figure, lead) and not _overpays(new, champion, rows, theirs)


def _overpays(new: Bootstrap, champion: Model, rows: Subset, theirs: Predictions) -> bool:
    """Beside what the champion would pay to keep the promise. Flagging all keeps any recall."""
    point, scores = champion.operating_point, validation_scores(champion, rows, theirs)
    assert point
    moved, _ = choose_operating_point(scores, point.policy, point.confidence, point.given_rate)
    keeping = replace(theirs, threshold=moved.threshold)
    name = AIMS[point.policy.kind].figure
    difference = new.differences(keeping, crossed=True)[name]
    return Aim(name, MARGIN).is_missed(new.values()[name], new.values(keeping)[name], difference)
