"""The figures for a plant manager, which differ by task."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from assay.model.run import Run
from assay.wording import counted, figure, span


@dataclass(frozen=True)
class Card:
    value: str
    label: str
    note: str
    tone: str = ""


@dataclass(frozen=True)
class Headline:
    title: str
    cards: list[Card]
    counts: str
    # The baseline, the simplest model and the chosen one, on the validation rows.
    rivals_title: str
    rivals_columns: list[str]
    rivals: list[list[str]]
    trade: str


def _per_thousand(share: float) -> str:
    return f"{1000 * share:,.{1 if 0 < share < 0.03 else 0}f}"


def _rivals(
    run: Run,
    errors: Callable[[np.ndarray | None], list[float]],
    show: Callable[[float], str],
    what: str,
) -> tuple[list[list[str]], str]:
    """`errors` measures out-of-fold scores, or None for the baseline. Its first figure leads."""
    selection = run.study.selection
    cost = selection.leaderboard.set_index("candidate")["score_ms_per_1000"]
    none, simple, ours = map(errors, (None, selection.simplest_scores, run.study.held.scores))
    rows = [["No model (baseline)", *map(show, none), "–"]]
    if selection.simplest != selection.name:
        rows.append(
            [
                f"Simplest: {selection.simplest}",
                *map(show, simple),
                f"{cost[selection.simplest]:,.1f} ms",
            ]
        )
    rows.append(["This model", *map(show, ours), f"{cost[selection.name]:,.1f} ms"])

    def change(other: list[float]) -> str:
        share = ours[0] / other[0] - 1 if other[0] else float(ours[0] > 0)
        return (
            "about the same"
            if abs(share) < 0.005
            else f"{abs(share):.0%} {'higher' if share > 0 else 'lower'}"
        )

    trade = f"Beside the baseline, {what} {change(none)}."
    if selection.simplest == selection.name:
        return rows, f"{trade} This is also the simplest model that was tried."
    slower = cost[selection.name] / max(cost[selection.simplest], 1e-9)
    return rows, (
        f"{trade} Beside the simplest model, {change(simple)}, for {slower:,.0f} times the scoring "
        "time and a model that is harder to explain."
    )


def _binary(run: Run) -> Headline:
    test, intervals, unit = run.holdout.metrics, run.holdout.intervals, run.verdict.settings["unit"]
    rate, positive = test["defect_rate"], run.model.schema.defect

    def card(metric: str, share: float, label: str, tone: str) -> Card:
        ends = " to ".join(_per_thousand(share * end) for end in intervals[metric])
        return Card(_per_thousand(share * test[metric]), label, f"95% interval {ends}", tone)

    y, held = run.study.held.rows.table.y, run.study.held.scores[:, 1]
    flags, scale = (
        int(np.sum(held >= run.model.threshold)),
        [rate / y.sum(), (1 - rate) / (1 - y).sum()],
    )

    def errors(scores: np.ndarray | None) -> list[float]:
        top = y if scores is None else y[np.argsort(-scores[:, 1], kind="stable")[:flags]]
        caught = flags * top.mean() if flags else 0
        return [(y.sum() - caught) * scale[0], (flags - caught) * scale[1]]

    tp, fp, fn, tn = (round(test[name]) for name in ("tp", "fp", "fn", "tn"))
    return Headline(
        f'Of every {counted(1000, unit)}, {_per_thousand(rate)} are "{positive}"',
        [
            card("recall", rate, "caught", "good"),
            card("escape_rate", rate, "missed", "bad"),
            card("false_call_rate", 1 - rate, "false calls", "warn"),
            Card(_per_thousand(test["review_share"]), "go to review", "flagged or unfamiliar"),
        ],
        f'{fn:,} of {tp + fn:,} "{positive}" escaped, and {fp:,} of {fp + tn:,} others were false '
        "calls",
        f"With the same number of flags, for {counted(1000, unit)}",
        ["Missed", "False calls"],
        *_rivals(run, errors, _per_thousand, "which flags at random, misses are"),
    )


def _multiclass(run: Run) -> Headline:
    test, unit = run.holdout.metrics, run.verdict.settings["unit"]
    low, high = run.holdout.intervals["accuracy"]
    classes = run.model.task.details(run.study.test.table.y, run.holdout.scores)["classes"]
    present = {label: figures for label, figures in classes.items() if figures["rows"]}
    worst = min(present, key=lambda label: present[label]["recall"])
    y = run.study.held.rows.table.y.astype(int)

    def errors(scores: np.ndarray | None) -> list[float]:
        return [
            float(
                np.mean(y != (np.bincount(y).argmax() if scores is None else scores.argmax(axis=1)))
            )
        ]

    def ends(*shares: float) -> str:
        return f"95% interval {' to '.join(map(_per_thousand, shares))}"

    return Headline(
        f"Of every {counted(1000, unit)}, among {len(classes)} classes",
        [
            Card(_per_thousand(test["accuracy"]), "get the right class", ends(low, high), "good"),
            Card(
                _per_thousand(1 - test["accuracy"]),
                "get a wrong one",
                ends(1 - high, 1 - low),
                "bad",
            ),
            Card(
                _per_thousand(test["unfamiliar_share"]),
                "are unfamiliar",
                "unlike the training rows",
            ),
            Card(
                f"{present[worst]['recall']:.0%}",
                f'of "{worst}" is found',
                "the hardest class",
                "warn",
            ),
        ],
        f"{round((1 - test['accuracy']) * test['rows']):,} of {test['rows']:,} got a wrong class",
        f"For {counted(1000, unit)}",
        ["Wrong class"],
        *_rivals(
            run, errors, _per_thousand, "which always names the most common class, errors are"
        ),
    )


def _regression(run: Run) -> Headline:
    test, intervals, unit = run.holdout.metrics, run.holdout.intervals, run.verdict.settings["unit"]
    y, covered = run.study.held.rows.table.y, test["interval_coverage"]

    def errors(scores: np.ndarray | None) -> list[float]:
        off = y - (y.mean() if scores is None else scores[:, 0])
        return [float(np.abs(off).mean()), float(np.sqrt(np.mean(off**2)))]

    return Headline(
        f'For new {counted(2, unit)[2:]}, in the units of "{run.model.schema.target.name}"',
        [
            Card(
                figure(test["mae"]),
                "typical error",
                f"95% interval {span(intervals['mae'])}",
                "warn",
            ),
            Card(
                f"{max(test['r2'], 0):.0%}",
                "of the variation explained",
                f"R² {span(intervals['r2'])}",
                "good",
            ),
            Card(
                _per_thousand(1 - covered), "of 1,000 miss their range", "100 would be as promised"
            ),
            Card(
                _per_thousand(test["unfamiliar_share"]),
                "of 1,000 are unfamiliar",
                "unlike the training rows",
            ),
        ],
        f"typically off by {figure(test['mae'])}; {covered:.0%} lie within their 90% interval",
        "Errors",
        ["Typical", "RMSE"],
        *_rivals(run, errors, figure, "which always gives the mean, the typical error is"),
    )


HEADLINES = {"binary": _binary, "multiclass": _multiclass, "regression": _regression}
