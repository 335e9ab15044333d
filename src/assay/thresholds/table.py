"""What every threshold would catch and cost, at the plant's defect rate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from assay.tables.sampling import thinned
from assay.tasks.metrics import from_counts
from assay.thresholds.policy import Policy

MAX_POINTS = 1500


@dataclass(frozen=True)
class ValidationScores:
    y: np.ndarray
    score: np.ndarray
    unfamiliar: np.ndarray
    units: np.ndarray


def threshold_table(rows: ValidationScores, policy: Policy, defect_rate: float) -> pd.DataFrame:
    """Counts are the validation rows' own. Shares and costs are at the given defect rate."""
    thresholds = _thresholds(rows)
    if policy.kind == "fixed":
        thresholds = np.union1d(thresholds, policy.figures)
    bad, good = rows.y == 1, rows.y != 1

    def flagged(among: np.ndarray) -> np.ndarray:
        return among.sum() - np.searchsorted(np.sort(rows.score[among]), thresholds)

    def share_reviewed(among: np.ndarray) -> np.ndarray:
        unfamiliar = (among & rows.unfamiliar).sum()
        return (flagged(among & ~rows.unfamiliar) + unfamiliar) / among.sum()

    tp, fp = flagged(bad), flagged(good)
    caught = defect_rate * tp / bad.sum()
    false_calls = (1 - defect_rate) * fp / good.sum()
    missed = defect_rate - caught
    reviewed = defect_rate * share_reviewed(bad) + (1 - defect_rate) * share_reviewed(good)
    table = pd.DataFrame(
        {
            "threshold": thresholds,
            "tp": tp,
            "fp": fp,
            "fn": bad.sum() - tp,
            "tn": good.sum() - fp,
            **from_counts(tp=caught, fp=false_calls, fn=missed),
            "share_flagged": caught + false_calls,
            "review_share": reviewed,
        }
    )
    if policy.kind == "cost":
        table["cost"] = policy.cost(missed=missed, false_calls=false_calls)
    return table


def precision_at(precision: Any, measured_at: float, defect_rate: float) -> Any:
    """The precision that the same threshold has at another defect rate, by Bayes' rule."""
    right = defect_rate * (1 - measured_at) * precision
    wrong = (1 - defect_rate) * measured_at * (1 - precision)
    return right / np.maximum(right + wrong, 1e-300)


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
