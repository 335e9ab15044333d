"""What every threshold would catch and cost, at the plant's defect rate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from assay.tables.sampling import thinned
from assay.tasks.metrics import from_counts, ratio
from assay.thresholds.policy import Policy

MAX_POINTS = 1500


@dataclass(frozen=True)
class ValidationScores:
    y: np.ndarray
    score: np.ndarray
    unfamiliar: np.ndarray
    units: np.ndarray
    # Too few are defects to go by, so each row counts as one by its own score.
    is_extrapolated: bool = False

    @property
    def badness(self) -> np.ndarray:
        return self.score if self.is_extrapolated else self.y


def threshold_table(rows: ValidationScores, policy: Policy, defect_rate: float) -> pd.DataFrame:
    """Counts are the validation rows' own. Shares and costs are at the given defect rate."""
    thresholds = _thresholds(rows)
    if policy.kind == "fixed":
        thresholds = np.union1d(thresholds, policy.figures)
    elif policy.kind == "cost" and rows.is_extrapolated:
        thresholds = np.union1d(thresholds, [policy.break_even])
    order = np.argsort(rows.score)
    rows_below = np.searchsorted(rows.score[order], thresholds)

    def unflagged(weights: np.ndarray) -> np.ndarray:
        return np.append(0, np.cumsum(weights[order]))[rows_below]

    def share_unflagged(weights: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
        return (unflagged(weights * among) / max(weights.sum(), 1e-300)).clip(max=1)

    is_bad, familiar = rows.y == 1, ~rows.unfamiliar
    fn, tn = unflagged(is_bad), unflagged(~is_bad)
    missed = defect_rate * share_unflagged(rows.badness)
    caught = defect_rate - missed
    false_calls = (1 - defect_rate) * (1 - share_unflagged(1 - rows.badness))
    escaped = defect_rate * share_unflagged(rows.badness, familiar)
    skipped = escaped + (1 - defect_rate) * share_unflagged(1 - rows.badness, familiar)
    table = pd.DataFrame(
        {
            "threshold": thresholds,
            "tp": is_bad.sum() - fn,
            "fp": (~is_bad).sum() - tn,
            "fn": fn,
            "tn": tn,
            **from_counts(tp=caught, fp=false_calls, fn=missed),
            "share_flagged": caught + false_calls,
            "review_share": 1 - skipped,
            "outgoing_defect_rate": ratio(escaped, skipped),
        }
    )
    if policy.kind == "cost":
        table["cost"] = policy.cost(missed=missed, false_calls=false_calls)
    return table


def at_defect_rate(share: Any, measured_at: float, defect_rate: float | None) -> Any:
    """The share of defects among some of the parts, had all parts another rate (Bayes' rule)."""
    if not (defect_rate and measured_at):
        return share
    bad = defect_rate * (1 - measured_at) * share
    good = (1 - defect_rate) * measured_at * (1 - share)
    return bad / np.maximum(bad + good, 1e-300)


def _thresholds(rows: ValidationScores) -> np.ndarray:
    """Midway between neighbouring scores, from flagging everything to flagging nothing."""
    distinct = np.unique(rows.score)
    midpoints = (distinct[:-1] + distinct[1:]) / 2
    # Half of the points lie just below a defect's score, where the best thresholds are.
    below_defects = np.searchsorted(distinct, np.unique(rows.score[rows.y == 1])) - 1
    below_defects = below_defects[below_defects >= 0]
    evenly = thinned(midpoints, MAX_POINTS // 2)
    telling = thinned(midpoints[below_defects], MAX_POINTS // 2)
    above_every_score = np.nextafter(1.0, 2)
    return np.unique([0.0, *evenly, *telling, above_every_score])
