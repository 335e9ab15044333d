"""The gate's questions about the decision: whether flags and ranges are as promised."""

from collections.abc import Iterator

import numpy as np

from assay.evaluation.checks import Check
from assay.evaluation.few_defects import MIN_TEST_DEFECTS, holds_near_the_limits
from assay.evaluation.holdout import HoldoutResult
from assay.model.limits import Limit
from assay.model.model import Model
from assay.model.track_record import TrackRecord
from assay.statistics.bootstrap import Estimate
from assay.tables.splitting.subsets import Subset
from assay.text.wording import counted, exact_percent, figure, percent
from assay.thresholds.choice import OperatingPoint

MOVED = "The process may have moved: retrain on recent rows"
# Later rows may miss their range more often than was aimed at, but not this many times as often,
# nor by this share of all rows.
MOST_MISSES, MOST_SHORTFALL = 2.5, 0.15
FEW_UNITS = 20
NOTABLE_SHORTFALL = 0.05


def at_the_threshold(
    model: Model, test: Subset, holdout: HoldoutResult, record: TrackRecord, unit: str
) -> Iterator[Check]:
    if (point := model.operating_point) is None:
        return
    defects = holdout.metrics["tp"] + holdout.metrics["fn"]
    has_too_few = model.limit_risk is not None and defects < MIN_TEST_DEFECTS
    if has_too_few:
        yield holds_near_the_limits(model, test, holdout)
    else:
        yield _beats_random_flags(holdout, test)
    if point.shortfall:
        yield Check("Threshold policy", False, point.shortfall)
    elif point.policy.kind == "cost":
        if not has_too_few:
            yield _pays(point, holdout, unit)
    elif promise := Limit.promised(point, record):
        yield _promise_holds(point, promise, holdout.plant[promise.figure])


def ranges_hold(model: Model, holdout: HoldoutResult, *, is_timed: bool) -> Iterator[Check]:
    """A regression's promise. Under a time split, a refit takes up what has moved in the test."""
    if model.intervals is None or (is_timed and model.refits_all):
        return
    tested, aim = holdout.plant["interval_coverage"], model.intervals.coverage
    message = f"{tested.value:.0%} of the test rows lie within their {exact_percent(aim)} interval."
    if not (passed := 1 - tested.high <= min(MOST_MISSES * (1 - aim), 1 - aim + MOST_SHORTFALL)):
        message += f" Check their labels. {MOVED}{', or add --refit-all' if is_timed else ''}."
    elif tested.value < aim - NOTABLE_SHORTFALL:
        yield Check("Ranges in doubt", True, f"{message} Watch them with `assay monitor`.")
        return
    yield Check("Ranges hold", passed, message)


def _beats_random_flags(holdout: HoldoutResult, rows: Subset) -> Check:
    test = holdout.metrics
    passed = holdout.plant["informedness"].low > 0
    message = (
        f"It flags {test['tp']:,.0f} of {counted(test['tp'] + test['fn'], 'defect')} and "
        f"{test['false_call_rate']:.1%} of the other test rows"
    )
    if passed:
        message += ", which is more than chance."
    else:
        units = len(np.unique(rows.units))
        in_few = (
            f" in only {units} lots or periods" if units < min(FEW_UNITS, len(rows.units)) else ""
        )
        message += (
            f", which flagging at random could do too{in_few}. Choose another threshold with "
            "`assay threshold`, or test on more defects."
        )
    return Check("Beats flagging at random", passed, message)


def _pays(point: OperatingPoint, holdout: HoldoutResult, unit: str) -> Check:
    name, plant = "Pays for itself", holdout.plant
    rate, cost = plant["defect_rate"].value, plant["cost"].value
    without = point.policy.cost_without_a_model(rate)
    cheapest = min(without, key=without.__getitem__)
    figures = (
        f"On the test rows it costs {figure(1000 * cost)} for {counted(1000, unit)}, against "
        f"{figure(1000 * without[cheapest])} for {cheapest}."
    )
    if cost >= without[cheapest]:
        return Check(name, False, f"{figures} At these costs, the plant is better off without it.")
    if (in_all := plant["cost_with_unfamiliar"].value) >= without[cheapest]:
        message = (
            f"{figures} But {plant['unfamiliar_share'].value:.1%} of the rows are unfamiliar and "
            f"go to review too, which makes it {figure(1000 * in_all)}. {MOVED}."
        )
        return Check(name, False, message)
    # However many defects were caught, the next may be missed: by symmetry, one in n + 1 is.
    seen = point.defects + holdout.metrics["tp"] + holdout.metrics["fn"]
    at_least = rate / (seen + 1)
    false_calls = (1 - rate) * holdout.metrics["false_call_rate"]
    if point.policy.cost(missed=at_least, false_calls=false_calls) >= without[cheapest]:
        message = (
            f"{figures} But one miss in {counted(seen + 1, 'defect')} would undo that, and no "
            "more have been seen. Collect more defects, and review everything until then."
        )
        return Check(name, False, message)
    return Check(name, True, figures)


def _promise_holds(point: OperatingPoint, promise: Limit, tested: Estimate) -> Check:
    (goal,) = point.policy.figures
    promised, remedy = f"promised with {exact_percent(point.confidence)} confidence", "promise less"
    if point.policy.kind == "capacity":
        words, remedy = f"a capacity of {goal:.1%}", "allow more reviews"
        found = f"send {tested.value:.1%} to review"
    elif point.policy.kind == "escapes":
        words = f"escapes of at most {exact_percent(goal)}, {promised}"
        found = f"have {percent(tested.value)} of defects among those that skip review"
    else:
        words = f"a {promise.figure} of {goal:.4g}, {promised}"
        found = f"allow at most {figure(tested.high)}"
    if promise.is_contradicted_by(tested):
        message = f"The test rows {found}, which contradicts {words}. {MOVED}, or {remedy}."
        return Check("Promise holds", False, message)
    message = f"The test rows agree with {words} while the process stays as it is."
    if not promise.admits(tested.value):
        message = f"The test rows give {tested}, which misses but does not disprove {words}."
        return Check("Promise in doubt", True, message)
    return Check("Promise holds", True, message)
