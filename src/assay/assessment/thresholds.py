"""Choosing the operating point of a binary model from its out-of-fold scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from assay.assessment.metrics import from_counts, ratio
from assay.assessment.policies import PROMISES, Policy
from assay.storage import stored
from assay.tables.units import effective_rows, intraclass_correlation

MOST_POINTS = 1500
# Out-of-fold scores have steered stopping, tuning and blending, and the best of many thresholds is
# taken. Spending only this share of the allowed risk keeps promises true in the simulation.
RISK_SPENT = 0.5
FEWEST_FALSE_CALLS = 30  # from which to tell how they cluster


@dataclass(frozen=True)
class Validation:
    y: np.ndarray
    score: np.ndarray
    unfamiliar: np.ndarray
    units: np.ndarray


@stored
@dataclass(frozen=True)
class OperatingPoint:
    threshold: float
    policy: Policy
    confidence: float
    given_rate: float | None  # of defects in production
    # Why the policy cannot be met, if it cannot.
    shortfall: str | None = None


def operating_point(
    rows: Validation, policy: Policy, confidence: float, defect_rate: float | None
) -> tuple[OperatingPoint, pd.DataFrame]:
    rate = defect_rate or float(rows.y.mean())
    table = threshold_table(rows, policy, rate)
    shortfall = None
    if policy.kind in PROMISES:
        table[f"{policy.kind}_bound"], independent = _bound(rows, table, policy, confidence, rate)
        place, shortfall = _promise(table, policy, confidence, independent)
    elif policy.kind == "capacity":
        within = np.flatnonzero(table["review_share"] <= policy.figures[0])
        place = within[0] if len(within) else len(table) - 1
        if not len(within):
            shortfall = (
                f"Unfamiliar rows alone are {table['review_share'].iloc[-1]:.1%} of all, more "
                f"than the capacity of {policy.figures[0]:.1%}. Allow more reviews."
            )
    elif policy.kind == "fixed":
        place = int(np.searchsorted(table["threshold"], policy.figures[0]))
    else:
        place = table["cost"].argmin() if policy.kind == "cost" else table["f1"].argmax()
    table["chosen"] = np.arange(len(table)) == place
    threshold = float(table["threshold"].iloc[place])
    return OperatingPoint(threshold, policy, confidence, defect_rate, shortfall), table


def threshold_table(rows: Validation, policy: Policy, defect_rate: float) -> pd.DataFrame:
    """Counts are the validation rows' own. Shares and costs are at the given defect rate."""
    cuts = _cuts(rows)
    cuts = np.union1d(cuts, policy.figures) if policy.kind == "fixed" else cuts
    defect = rows.y == 1

    def flagged(among: np.ndarray) -> np.ndarray:
        return among.sum() - np.searchsorted(np.sort(rows.score[among]), cuts)

    def reviewed(among: np.ndarray) -> np.ndarray:
        return (flagged(among & ~rows.unfamiliar) + (among & rows.unfamiliar).sum()) / among.sum()

    tp, fp = flagged(defect), flagged(~defect)
    caught, false_calls = defect_rate * tp / defect.sum(), (1 - defect_rate) * fp / (~defect).sum()
    table = pd.DataFrame(
        {"threshold": cuts, "tp": tp, "fp": fp, "fn": defect.sum() - tp, "tn": (~defect).sum() - fp}
    ).assign(
        **from_counts(caught, false_calls, defect_rate - caught),
        share_flagged=caught + false_calls,
        review_share=defect_rate * reviewed(defect) + (1 - defect_rate) * reviewed(~defect),
    )
    if policy.kind == "cost":
        miss, false_call = policy.figures
        table["cost"] = miss * (defect_rate - caught) + false_call * false_calls
    return table


def at_defect_rate(marked: np.ndarray, y: np.ndarray, defect_rate: float) -> float:
    """The share of rows that would be marked if defects had that rate."""
    shares = [marked[y == label].sum() / max(np.sum(y == label), 1) for label in (0, 1)]
    return float(np.dot(shares, [1 - defect_rate, defect_rate]))


def precision_at(precision: Any, measured_at: float, defect_rate: float) -> Any:
    true, false = defect_rate * (1 - measured_at), (1 - defect_rate) * measured_at
    return true * precision / np.maximum(true * precision + false * (1 - precision), 1e-300)


def _cuts(rows: Validation) -> np.ndarray:
    """Midway between neighbouring scores, from flagging everything to flagging nothing."""
    distinct = np.unique(rows.score)
    between = (distinct[:-1] + distinct[1:]) / 2
    below_defects = np.searchsorted(distinct, np.unique(rows.score[rows.y == 1])) - 1
    places = [np.arange(len(between)), below_defects[below_defects >= 0]]
    thinned = [some[:: 2 * len(some) // MOST_POINTS + 1] for some in places]
    return np.unique([0.0, *between[np.concatenate(thinned)], np.nextafter(1.0, 2)])


def _bound(
    rows: Validation, table: pd.DataFrame, policy: Policy, confidence: float, defect_rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """At each threshold: the figure's lower bound, and the independent rows behind it."""
    tp, fp = table["tp"].to_numpy(), table["fp"].to_numpy()
    defect = rows.y == 1
    if policy.kind == "recall":
        ranks, units = pd.Series(rows.score[defect]).rank().to_numpy(), rows.units[defect]
        behind = np.full(len(tp), defect.sum())
        worth = effective_rows(units, intraclass_correlation(ranks, units)) / len(units)
    else:
        behind, worth = tp + fp, _worth_of_a_flag(rows, policy.figures[0])
    independent = worth * behind
    hits = independent * ratio(tp, behind)
    risk = RISK_SPENT * (1 - confidence)
    bound = np.nan_to_num(betaincinv(hits, independent - hits + 1, risk)) * (tp > 0)
    if policy.kind == "precision":
        bound = precision_at(bound, defect.mean(), defect_rate)
    return bound, independent


def _worth_of_a_flag(rows: Validation, goal: float) -> float:
    """As a share of an independent row, from how false calls cluster where the goal is just met."""
    order = np.argsort(-rows.score, kind="stable")
    false_calls = np.cumsum(rows.y[order] == 0)
    within = false_calls <= np.maximum(
        (1 - goal) * np.arange(1, len(order) + 1), FEWEST_FALSE_CALLS
    )
    flagged = order[: np.flatnonzero(within)[-1] + 1]
    centred = rows.y[flagged] - rows.y[flagged].mean()
    by_unit = np.bincount(pd.factorize(rows.units[flagged])[0], centred)
    return min(1.0, (np.sum(centred**2) + 1e-9) / (np.sum(by_unit**2) + 1e-9))


def _promise(
    table: pd.DataFrame, policy: Policy, confidence: float, independent: np.ndarray
) -> tuple[int, str | None]:
    kind, (goal,) = policy.kind, policy.figures
    pick = -1 if kind == "recall" else 0
    kept = np.flatnonzero(table[f"{kind}_bound"] >= goal)
    if len(kept):
        return int(kept[pick]), None
    on_sample = np.flatnonzero(table[kind] >= goal)
    place = int(on_sample[pick] if len(on_sample) else table[f"{kind}_bound"].argmax())
    needed = np.log(RISK_SPENT * (1 - confidence)) / np.log(goal)
    needed = int(np.ceil(needed * max(1, table["tp"].iloc[place] / max(independent[place], 1))))
    defects = int(table["tp"].iloc[0])
    evidence = "with none missed" if kind == "recall" else "flagged with no false call"
    return place, (
        f"A {kind} of {goal:.4g} cannot be promised with {confidence:.0%} confidence. That takes "
        f"at least {needed:,} defects {evidence}. The {defects:,} validation defects support "
        f"{np.floor(100 * table[f'{kind}_bound'].max()) / 100:.2f} at most. Collect more defects, "
        "or promise less."
    )
