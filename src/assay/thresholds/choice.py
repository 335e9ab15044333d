"""Choosing the threshold that a policy asks for, from out-of-fold scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.storage import stored
from assay.thresholds.policy import PROMISES, Policy
from assay.thresholds.promises import keep_promise
from assay.thresholds.table import ValidationScores, threshold_table


@stored("OperatingPoint")
@dataclass(frozen=True)
class OperatingPoint:
    threshold: float
    policy: Policy
    confidence: float
    given_rate: float | None  # of defects in production
    # Why the policy cannot be met, if it cannot.
    shortfall: str | None = None
    defects: int = 0  # among the rows that it was chosen on


def choose_operating_point(
    rows: ValidationScores, policy: Policy, confidence: float, defect_rate: float | None
) -> tuple[OperatingPoint, pd.DataFrame]:
    """The chosen point, and the table of all points."""
    rate = defect_rate or float(rows.badness.mean())
    table = threshold_table(rows, policy, rate)
    shortfall = None
    match policy.kind:
        case kind if kind in PROMISES:
            promise = keep_promise(rows, table, policy, confidence, defect_rate)
            table[f"{PROMISES[kind]}_bound"] = promise.bounds
            index, shortfall = promise.index, promise.shortfall
        case "capacity":
            index, shortfall = _within_capacity(table["review_share"], policy.figures[0])
        case "fixed":
            index = int(np.searchsorted(table["threshold"], policy.figures[0]))
        case "cost" if rows.is_extrapolated and not defect_rate:
            # New parts may score higher than any so far.
            index = int(np.searchsorted(table["threshold"], policy.break_even))
        case "cost":
            index = table["cost"].argmin()
        case _:
            index = table["f1"].argmax()
    table["chosen"] = np.arange(len(table)) == index
    threshold = float(table["threshold"].iloc[index])
    defects = int(rows.y.sum())
    return OperatingPoint(threshold, policy, confidence, defect_rate, shortfall, defects), table


def _within_capacity(review_share: pd.Series, capacity: float) -> tuple[int, str | None]:
    if len(within := np.flatnonzero(review_share <= capacity)):
        return int(within[0]), None
    shortfall = (
        f"Unfamiliar rows alone are {review_share.iloc[-1]:.1%} of all, more than the capacity "
        f"of {capacity:.1%}. Allow more reviews."
    )
    return len(review_share) - 1, shortfall
