"""Thresholds that keep a promised recall or precision on new parts, with a given confidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from assay.tables.splitting.units import effective_rows, intraclass_correlation
from assay.tasks.metrics import ratio
from assay.thresholds.policy import Policy
from assay.thresholds.table import ValidationScores, precision_at

# Out-of-fold scores have steered stopping, tuning and blending, and the best of many thresholds is
# taken. Spending only this share of the allowed risk keeps promises true in the simulation.
RISK_SPENT = 0.5
MIN_FALSE_CALLS = 30  # from which to tell how they cluster


@dataclass(frozen=True)
class Promise:
    lower_bounds: np.ndarray  # of the promised figure, at each threshold
    index: int
    shortfall: str | None = None


def keep_promise(
    rows: ValidationScores,
    table: pd.DataFrame,
    policy: Policy,
    confidence: float,
    defect_rate: float,
) -> Promise:
    kind, (goal,) = policy.kind, policy.figures
    risk = RISK_SPENT * (1 - confidence)
    tp, fp = table["tp"].to_numpy(), table["fp"].to_numpy()
    bad = rows.y == 1
    if kind == "recall":
        independent, bounds = _lower_bounds(
            tp, np.full(len(tp), bad.sum()), _defect_worth(rows), risk
        )
        best = -1  # the highest threshold that is enough flags the fewest parts
        evidence = "with none missed"
    else:
        independent, bounds = _lower_bounds(tp, tp + fp, _flag_worth(rows, goal), risk)
        bounds = precision_at(bounds, measured_at=bad.mean(), defect_rate=defect_rate)
        best = 0  # the lowest threshold that is enough catches the most
        evidence = "flagged with no false call"

    if len(enough := np.flatnonzero(bounds >= goal)):
        return Promise(bounds, int(enough[best]))

    enough_on_these_rows = np.flatnonzero(table[kind] >= goal)
    index = int(enough_on_these_rows[best] if len(enough_on_these_rows) else bounds.argmax())
    # A flawless run of n proves the goal once goal ** n is below the risk.
    flawless = np.log(risk) / np.log(goal)
    rows_per_independent = max(1, tp[index] / max(independent[index], 1))
    needed = int(np.ceil(flawless * rows_per_independent))
    supported = np.floor(100 * bounds.max()) / 100
    shortfall = (
        f"A {kind} of {goal:.4g} cannot be promised with {confidence:.0%} confidence. That takes "
        f"at least {needed:,} defects {evidence}. The {bad.sum():,} validation defects support "
        f"{supported:.2f} at most. Collect more defects, or promise less."
    )
    return Promise(bounds, index, shortfall)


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
    return effective_rows(units, intraclass_correlation(ranks, units)) / len(units)


def _flag_worth(rows: ValidationScores, goal: float) -> float:
    """As a share of an independent row, from how false calls cluster where the goal is just met."""
    order = np.argsort(-rows.score, kind="stable")
    false_calls = np.cumsum(rows.y[order] == 0)
    allowed = np.maximum((1 - goal) * np.arange(1, len(order) + 1), MIN_FALSE_CALLS)
    flagged = order[: np.flatnonzero(false_calls <= allowed)[-1] + 1]
    centred = rows.y[flagged] - rows.y[flagged].mean()
    by_unit = np.bincount(pd.factorize(rows.units[flagged])[0], centred)
    return min(1.0, (np.sum(centred**2) + 1e-9) / (np.sum(by_unit**2) + 1e-9))
