"""Thresholds that keep a promise on new parts, with a given confidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from assay.tables.splitting.units import effective_rows, intraclass_correlation
from assay.tasks.metrics import ratio
from assay.thresholds.policy import Policy
from assay.thresholds.table import ValidationScores, at_defect_rate

# Out-of-fold scores have steered stopping, tuning and blending, and the best of many thresholds is
# taken. Spending only this share of the allowed risk keeps promises true in the simulation.
RISK_SPENT = 0.5
MIN_ERRORS = 30  # from which to tell how they cluster
LIKELY_BAD = 0.5  # such a part never skips review, whatever room a promise leaves


@dataclass(frozen=True)
class Promise:
    bounds: np.ndarray  # the worst that the promised figure may be, at each threshold
    index: int
    shortfall: str | None = None


def keep_promise(
    rows: ValidationScores,
    table: pd.DataFrame,
    policy: Policy,
    confidence: float,
    defect_rate: float | None,
) -> Promise:
    """Only the defects that were seen count, and never those that the scores foretell."""
    kind, (goal,) = policy.kind, policy.figures
    risk = RISK_SPENT * (1 - confidence)
    if kind == "escapes":
        return _limit_escapes(rows, table, goal, confidence, defect_rate)
    tp, fp = table["tp"].to_numpy(), table["fp"].to_numpy()
    bad = rows.y == 1
    if kind == "recall":
        independent, bounds = _lower_bounds(
            tp, np.full(len(tp), bad.sum()), _defect_worth(rows), risk
        )
        best = -1  # the highest threshold that is enough flags the fewest parts
        evidence = "with none missed"
    else:
        highest_first = np.argsort(-rows.score, kind="stable")
        worth = _worth(~bad[highest_first], rows.units[highest_first], 1 - goal)
        independent, bounds = _lower_bounds(tp, tp + fp, worth, risk)
        bounds = at_defect_rate(bounds, measured_at=bad.mean(), defect_rate=defect_rate)
        best = 0  # the lowest threshold that is enough catches the most
        evidence = "flagged with no false call"

    if len(enough := np.flatnonzero(bounds >= goal)):
        return Promise(bounds, int(enough[best]))

    enough_on_these_rows = np.flatnonzero(table[kind] >= goal)
    index = int(enough_on_these_rows[best] if len(enough_on_these_rows) else bounds.argmax())
    rows_per_independent = max(1, tp[index] / max(independent[index], 1))
    needed = int(np.ceil(_flawless_run(goal, risk) * rows_per_independent))
    supported = np.floor(100 * bounds.max()) / 100
    shortfall = (
        f"A {kind} of {goal:.4g} cannot be promised with {confidence:.0%} confidence. That takes "
        f"at least {needed:,} defects {evidence}. The {bad.sum():,} validation defects support "
        f"{supported:.2f} at most. Collect more defects, or promise less."
    )
    return Promise(bounds, index, shortfall)


def _limit_escapes(
    rows: ValidationScores,
    table: pd.DataFrame,
    goal: float,
    confidence: float,
    defect_rate: float | None,
) -> Promise:
    risk = RISK_SPENT * (1 - confidence)
    # Unfamiliar rows go to review at any threshold.
    familiar = np.flatnonzero(~rows.unfamiliar)
    lowest_first = familiar[np.argsort(rows.score[familiar], kind="stable")]
    is_bad = rows.y[lowest_first] == 1
    skipped = np.searchsorted(rows.score[lowest_first], table["threshold"])
    escaped = np.append(0, np.cumsum(is_bad))[skipped]
    worth = _worth(is_bad, rows.units[lowest_first], goal)
    _, least_good = _lower_bounds(skipped - escaped, skipped, worth, risk)
    bounds = at_defect_rate(1 - least_good, rows.y.mean(), defect_rate)

    holds = bounds <= goal
    if holds[-1]:
        # The promise needs no model, so the model flags what it would by default.
        holds &= np.arange(len(table)) <= table["f1"].argmax()
    holds &= skipped <= np.sum(rows.score[familiar] < LIKELY_BAD)
    if len(enough := np.flatnonzero(holds if holds.any() else bounds <= goal)):
        return Promise(bounds, int(enough[-1 if holds.any() else 0]))
    needed = np.ceil(_flawless_run(1 - goal, risk) / worth)
    shortfall = (
        f"At most {goal:.4g} of escapes cannot be promised with {confidence:.0%} confidence. That "
        f"takes at least {needed:,.0f} parts that skip review with no defect among them. The "
        f"{len(rows.y):,} validation rows support {1.05 * bounds.min():.2g} at best. Collect more "
        "rows, or promise less."
    )
    return Promise(bounds, int(bounds.argmin()), shortfall)


def _flawless_run(goal: float, risk: float) -> float:
    """A run of n hits proves that their share is at least the goal once goal ** n < risk."""
    return float(np.log(risk) / np.log(goal))


def _lower_bounds(
    hits: np.ndarray, trials: np.ndarray, worth: float, risk: float
) -> tuple[np.ndarray, np.ndarray]:
    """The independent trials, and the Clopper-Pearson bound on the share of hits among them."""
    independent = worth * trials
    independent_hits = independent * ratio(hits, trials)
    bounds = betaincinv(independent_hits, independent - independent_hits + 1, risk)
    return independent, np.where(hits > 0, np.nan_to_num(bounds), 0)


def _defect_worth(rows: ValidationScores) -> float:
    """As a share of an independent row, from how alike the defects of one unit score."""
    bad = rows.y == 1
    ranks, units = pd.Series(rows.score[bad]).rank().to_numpy(), rows.units[bad]
    return effective_rows(units, intraclass_correlation(ranks, units)) / max(len(units), 1)


def _worth(is_error: np.ndarray, units: np.ndarray, allowed_share: float) -> float:
    """As a share of an independent row, from how errors cluster where the goal is just met.

    The rows are in the order in which a moving threshold takes them in.
    """
    allowed = np.maximum(allowed_share * np.arange(1, len(units) + 1), MIN_ERRORS)
    if not len(within := np.flatnonzero(np.cumsum(is_error) <= allowed)):
        return 1.0
    taken = slice(within[-1] + 1)
    centred = is_error[taken] - is_error[taken].mean()
    by_unit = np.bincount(pd.factorize(units[taken])[0], centred)
    return min(1.0, (np.sum(centred**2) + 1e-9) / (np.sum(by_unit**2) + 1e-9))
