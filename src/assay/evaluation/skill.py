"""The gate's first question: whether the model knows more than a constant does."""

from collections.abc import Iterator

import numpy as np

from assay.evaluation.checks import Check
from assay.evaluation.holdout import HoldoutResult
from assay.learning.selection import Selection
from assay.model.assembly import OutOfFold
from assay.model.usual_skill import GROWN, UsualSkill
from assay.statistics.bootstrap import clearly_better
from assay.tables.splitting.subsets import Subset
from assay.tasks.metrics import direction
from assay.text.wording import figure, metric_title

NAME = "Beats the baseline"
MIN_DRIFT_SHARE = 0.25  # of the squared error, that an offset of the whole test period causes
# One worthless model in forty passes a test by luck. Few of those pass validation as well.
MIN_STEADINESS = 2.0
PLAIN_SHARE = 0.1  # of the test rows' variance
LATEST_SHARES, MIN_LATEST_ROWS = (1 / 2, 1 / 4, 1 / 8, 1 / 16), 40
MORE_DATA = "Collect more rows, or measurements that bear on the outcome."


def beats_baseline(
    metric: str, holdout: HoldoutResult, test: Subset, selection: Selection
) -> Check:
    ours, theirs = holdout.metrics[metric], holdout.baseline[metric]
    figures = f"{metric_title(metric)} is {figure(ours)} against the baseline's {figure(theirs)}"
    remedy = _drift(holdout, test) or MORE_DATA
    if direction(metric) * (ours - theirs) < 0:
        return Check(NAME, False, f"The model is worse than the baseline: {figures}. {remedy}")
    # The baseline's error swings with the seasons, but no constant beats the rows' own mean.
    is_usual = metric == test.table.schema.task.comparison_metric
    is_implied = is_usual and _beats_own_mean(metric, holdout)
    if not (is_implied or clearly_better(metric, holdout.over_baseline[metric])):
        message = f"The model is no better than the baseline beyond chance: {figures}. {remedy}"
        return Check(NAME, False, message)
    if not _explains_own_variation(holdout, test):
        level = "the level to which the target has drifted" if test.ordered else "the overall level"
        message = (
            f"The model is nearer than the baseline to {level}, but explains "
            f"none of the variation among the test rows beyond chance. {remedy}"
        )
        return Check(NAME, False, message)
    if selection.steadiness < MIN_STEADINESS:
        message = (
            f"The test rows speak for the model ({figures}), but the validation folds do not bear "
            f"that out, so it may be luck. {remedy}"
        )
        return Check(NAME, False, message)
    return Check(NAME, True, f"{figures[0].upper()}{figures[1:]}, which is more than chance.")


def lasts_to_the_end(holdout: HoldoutResult, test: Subset, held: OutOfFold) -> Iterator[Check]:
    """Good early rows can carry the average, while the newest speak for the rows to come."""
    # An undated table that follows another is most likely that one with rows added at its end.
    is_sequel = holdout.comparison is not None and not holdout.comparison.same_scores
    if not (test.ordered or is_sequel):
        return
    usual, targets = UsualSkill.of(held), test.table.schema.task.ideal(test.table.y)
    for share in LATEST_SHARES:
        latest = test.earliest_first[-max(round(share * len(targets)), MIN_LATEST_ROWS) :]
        scores = holdout.scores[latest]
        is_lost = usual.is_lost(targets[latest], scores, test.units[latest])
        if is_lost and not _errs_as_usual(test.table.y[latest], scores, held):
            message = (
                f"On the last {len(latest):,} test rows, the model has lost most of its skill. "
                "Check those rows' labels. If they are right, the process has changed: retrain "
                "once more rows have come in, on a table that starts near the change."
            )
            yield Check("Holds on the newest rows", False, message)
            return


def _errs_as_usual(y: np.ndarray, scores: np.ndarray, held: OutOfFold) -> bool:
    """For such outcomes. The end of a table that is sorted by them leaves nothing to explain."""
    table = held.rows.table
    ideal = table.schema.task.ideal
    alike = (table.y >= y.min()) & (table.y <= y.max())
    if alike.all() or not alike.any():
        return False
    usual = np.mean((ideal(table.y[alike]) - held.scores[alike]) ** 2)
    return bool(np.mean((ideal(y) - scores) ** 2) <= GROWN * usual)


def _beats_own_mean(metric: str, holdout: HoldoutResult) -> bool:
    leads = holdout.over_own_mean
    return leads is not None and clearly_better(metric, leads[metric])


def _explains_own_variation(holdout: HoldoutResult, test: Subset) -> bool:
    task = test.table.schema.task
    if holdout.over_own_mean is None:
        return True  # a result of format 1
    if _beats_own_mean(task.comparison_metric, holdout):
        return True
    # A few lots make that interval very wide. Only along a drift can so much be luck.
    targets = task.ideal(test.table.y)
    missed = np.sum((targets - holdout.scores) ** 2)
    return not test.ordered and bool(
        missed <= (1 - PLAIN_SHARE) * len(targets) * targets.var(axis=0).sum()
    )


def _drift(holdout: HoldoutResult, test: Subset) -> str | None:
    schema = test.table.schema
    errors = holdout.scores - schema.task.ideal(test.table.y)
    share = np.sum(errors.mean(axis=0) ** 2) / max(np.sum(np.mean(errors**2, axis=0)), 1e-300)
    if not test.ordered or share < MIN_DRIFT_SHARE:
        return None
    return (
        f'"{schema.target.name}" has drifted: one offset over the whole test period makes up '
        f"{share:.0%} of the squared error. Find what moves it, and add that as a column."
    )
