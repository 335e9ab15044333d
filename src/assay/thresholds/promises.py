"""Thresholds that keep a promise on new parts, with a given confidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from assay.tables.splitting.units import independent_share, row_worth
from assay.tasks.metrics import ratio
from assay.text.wording import counted
from assay.thresholds.policy import Policy
from assay.thresholds.table import ValidationScores, at_defect_rate

# Out-of-fold scores have steered stopping, tuning and blending, and the best of many thresholds is
# taken. Spending only this share of the allowed risk keeps promises true in the simulation.
RISK_SPENT = 0.5
MIN_ERRORS = 30  # from which to tell how they cluster
ALIKE = 0.7  # a row's worth, from which a message mentions it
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
    if kind == "escapes":
        return _limit_escapes(rows, table, goal, confidence, defect_rate)
    risk = _risk(confidence)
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
    risk = _risk(confidence)
    # Unfamiliar rows go to review at any threshold.
    familiar = np.flatnonzero(~rows.unfamiliar)
    lowest_first = familiar[np.argsort(rows.score[familiar], kind="stable")]
    is_bad = rows.y[lowest_first] == 1
    skipped = np.searchsorted(rows.score[lowest_first], table["threshold"])
    escaped = np.append(0, np.cumsum(is_bad))[skipped]
    defects = int(rows.y.sum())
    if defect_rate:
        # The table's own rate then says nothing, and all rests on the share of defects reviewed.
        trials = np.full(len(table), defects)
        _, least_reviewed = _lower_bounds(trials - escaped, trials, _defect_worth(rows), risk)
        bad = defect_rate * (1 - least_reviewed)
        good = (1 - defect_rate) * (skipped - escaped) / (len(rows.y) - defects)
        bounds = bad / (bad + good)
        lacking = f"At a defect rate of {defect_rate:g} that rests on {counted(defects, 'defect')}"
    else:
        worth = _worth(is_bad, rows.units[lowest_first], goal)
        bounds = 1 - _lower_bounds(skipped - escaped, skipped, worth, risk)[1]
        needed = np.ceil(_flawless_run(1 - goal, risk) / worth)
        lacking = f"That takes at least {needed:,.0f} parts that skip review with no defect"
        lacking += ", since those of one lot or period count for less" if worth < ALIKE else ""

    if len(enough := np.flatnonzero(bounds <= goal)):
        highest = int(np.searchsorted(table["threshold"], LIKELY_BAD, side="right")) - 1
        if enough[-1] == len(table) - 1:
            # The promise needs no flag at all, so the model flags what it would by default.
            highest = min(highest, int(table["f1"].argmax()))
        return Promise(bounds, int(enough[enough <= highest].max(initial=enough[0])))
    shortfall = (
        f"Escapes of at most {goal:.4g} cannot be promised with {confidence:.0%} confidence. "
        f"{lacking}. The {len(rows.y):,} validation rows support {1.05 * bounds.min():.2g} at "
        "best. Collect more rows, or promise less."
    )
    return Promise(bounds, int(bounds.argmin()), shortfall)


def _risk(confidence: float) -> float:
    return RISK_SPENT * (1 - confidence)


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
    return independent_share(ranks, units)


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
    seen = (np.sum(centred**2) + 1e-9) / (np.sum(by_unit**2) + 1e-9)
    # Few errors cannot show that they come one by one. With none, whole units may fail together.
    possible = max(1 / (1 + is_error[taken].sum()) - 1 / (1 + MIN_ERRORS), 0) * (1 + 1 / MIN_ERRORS)
    return min(seen, row_worth(units[taken], possible))
