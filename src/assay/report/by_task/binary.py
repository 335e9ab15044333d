"""A binary model's headline and test charts."""

import numpy as np

from assay.evaluation.result import EvaluationResult
from assay.report.by_task.probabilities import probability_charts
from assay.report.drawing import AMBER, Figure, Trace, dots
from assay.report.headline import (
    Alternatives,
    Card,
    Headline,
    compare_alternatives,
    interval_per_thousand,
    per_thousand,
)
from assay.tasks.metrics import COUNTS
from assay.text.wording import counted


def headline(result: EvaluationResult, alternatives: Alternatives | None = None) -> Headline:
    test, unit = result.holdout.metrics, result.verdict.settings["unit"]
    rate, positive = test["defect_rate"], result.model.schema.defect

    def card(metric: str, label: str, *, of_share: float, tone: str) -> Card:
        low, high = result.holdout.intervals[metric]
        note = interval_per_thousand(of_share * low, of_share * high)
        return Card(per_thousand(of_share * test[metric]), label, note, tone)

    return Headline(
        title=f'Of every {counted(1000, unit)}, {per_thousand(rate)} are "{positive}"',
        cards=[
            card("recall", "caught", of_share=rate, tone="good"),
            card("escape_rate", "missed", of_share=rate, tone="bad"),
            card("false_call_rate", "false calls", of_share=1 - rate, tone="warn"),
            Card(per_thousand(test["review_share"]), "go to review", "flagged or unfamiliar"),
        ],
        counts=counts(result),
        alternatives=alternatives or _alternatives(result, rate, unit),
    )


def counts(result: EvaluationResult) -> str:
    tp, fp, fn, tn = (round(result.holdout.metrics[name]) for name in COUNTS)
    return (
        f'{fn:,} of {tp + fn:,} "{result.model.schema.defect}" escaped, and {fp:,} of {fp + tn:,} '
        "others were false calls"
    )


def _alternatives(result: EvaluationResult, rate: float, unit: str) -> Alternatives:
    held = result.archive.held
    y = held.rows.table.y
    flags = int(np.sum(held.scores[:, 1] >= result.model.threshold))

    def missed_and_false(caught: float) -> list[float]:
        return [(y.sum() - caught) * rate / y.sum(), (flags - caught) * (1 - rate) / (1 - y).sum()]

    def errors(scores: np.ndarray) -> list[float]:
        highest = np.argsort(-scores[:, 1], kind="stable")[:flags]
        return missed_and_false(caught=y[highest].sum())

    return compare_alternatives(
        result,
        title=f"With the same number of flags, for {counted(1000, unit)}",
        columns=["Missed", "False calls"],
        baseline=missed_and_false(caught=flags * y.mean()),
        errors=errors,
        show=per_thousand,
        beside_baseline="which flags at random, misses are",
    )


def holdout_charts(result: EvaluationResult) -> dict[str, Figure]:
    test = result.holdout.metrics
    is_bad = result.model.task.defects(result.archive.test.table.y) == 1
    figures = probability_charts(is_bad, result.test_predictions.risk)

    def threshold_at(x: str, y: str) -> Trace:
        return dots([test[x]], [test[y]], "threshold", colour=AMBER, size=10)

    figures["precision_recall"]["data"].append(threshold_at("recall", "precision"))
    figures["roc"]["data"].append(threshold_at("false_call_rate", "recall"))
    return figures
