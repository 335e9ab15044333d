"""The first screen's figures, which are for a plant manager."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from assay.evaluation.result import EvaluationResult

NO_CHANGE = 0.005


@dataclass(frozen=True)
class Card:
    value: str
    label: str
    note: str
    tone: str = ""


@dataclass(frozen=True)
class Alternatives:
    """The baseline, the simplest model and the chosen one, on the validation rows."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    trade: str


@dataclass(frozen=True)
class Headline:
    title: str
    cards: list[Card]
    counts: str
    alternatives: Alternatives
    note: str = ""


def per_thousand(share: float) -> str:
    decimals = 1 if 0 < share < 0.03 else 0
    return f"{1000 * share:,.{decimals}f}"


def interval_per_thousand(low: float, high: float) -> str:
    return f"95% interval {per_thousand(low)} to {per_thousand(high)}"


def compare_alternatives(
    result: EvaluationResult,
    *,
    title: str,
    columns: list[str],
    baseline: list[float],
    errors: Callable[[np.ndarray], list[float]],
    show: Callable[[float], str],
    beside_baseline: str,
) -> Alternatives:
    """`errors` measures out-of-fold scores, with one figure for each column. The first leads."""
    selection = result.training.selection
    milliseconds = selection.leaderboard.set_index("candidate")["score_ms_per_1000"]
    simplest, ours = errors(selection.simplest_scores), errors(result.archive.held.scores)

    def row(label: str, figures: list[float], candidate: str) -> list[str]:
        return [label, *map(show, figures), f"{milliseconds[candidate]:,.1f} ms"]

    rows = [["No model (baseline)", *map(show, baseline), "–"]]
    trade = f"Beside the baseline, {beside_baseline} {_change(ours[0], baseline[0])}."
    if selection.simplest == selection.name:
        trade += " This is also the simplest model that was tried."
    else:
        rows.append(row(f"Simplest: {selection.simplest}", simplest, selection.simplest))
        slower = milliseconds[selection.name] / max(milliseconds[selection.simplest], 1e-9)
        trade += (
            f" Beside the simplest model, {_change(ours[0], simplest[0])}, for {slower:,.0f} times "
            "the scoring time and a model that is harder to explain."
        )
    rows.append(row("This model", ours, selection.name))
    return Alternatives(title, columns, rows, trade)


def _change(ours: float, other: float) -> str:
    share = ours / other - 1 if other else float(ours > 0)
    if abs(share) < NO_CHANGE:
        return "about the same"
    return f"{abs(share):.0%} {'higher' if share > 0 else 'lower'}"
