"""A multiclass model's headline and test charts."""

from typing import Any

import numpy as np

from assay.evaluation.result import EvaluationResult
from assay.report.by_task.probabilities import probability_charts
from assay.report.drawing import BLUE, ROW_HEIGHT, Figure, chart, named_axis
from assay.report.headline import (
    Card,
    Headline,
    compare_alternatives,
    interval_per_thousand,
    per_thousand,
)
from assay.text.wording import counted

MAX_DRAWN_CLASSES = 50
MAX_CLASSES_WITH_COUNTS = 24


def _details(result: EvaluationResult) -> dict[str, Any]:
    return result.model.task.details(result.archive.test.table.y, result.holdout.scores)


def headline(result: EvaluationResult) -> Headline:
    test, unit = result.holdout.metrics, result.verdict.settings["unit"]
    right, (low, high) = test["accuracy"], result.holdout.intervals["accuracy"]
    classes = _details(result)["classes"]
    recalls = {label: figures["recall"] for label, figures in classes.items() if figures["rows"]}
    hardest = min(recalls, key=lambda label: recalls[label])
    y = result.archive.held.rows.table.y
    return Headline(
        title=f"Of every {counted(1000, unit)}, among {len(classes)} classes",
        cards=[
            Card(
                per_thousand(right), "get the right class", interval_per_thousand(low, high), "good"
            ),
            Card(
                per_thousand(1 - right),
                "get a wrong one",
                interval_per_thousand(1 - high, 1 - low),
                "bad",
            ),
            Card(
                per_thousand(test["unfamiliar_share"]), "are unfamiliar", "unlike the training rows"
            ),
            Card(
                f"{recalls[hardest]:.0%}", f'of "{hardest}" is found', "the hardest class", "warn"
            ),
        ],
        counts=f"{round((1 - right) * test['rows']):,} of {test['rows']:,} got a wrong class",
        alternatives=compare_alternatives(
            result,
            title=f"For {counted(1000, unit)}",
            columns=["Wrong class"],
            baseline=[float(np.mean(y != result.model.task.usual_class(y)))],
            errors=lambda scores: [float(np.mean(y != scores.argmax(axis=1)))],
            show=per_thousand,
            beside_baseline="which always names the most common class, errors are",
        ),
    )


def holdout_charts(result: EvaluationResult) -> dict[str, Figure]:
    truth = result.model.task.ideal(result.archive.test.table.y) == 1
    pooled = probability_charts(truth.ravel(), result.holdout.scores.ravel())
    return pooled | {"confusion": _confusion(**_details(result)["confusion_matrix"])}


def _confusion(labels: list[str], rows_are_truth: list[list[int]]) -> Figure:
    counts = np.array(rows_are_truth)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    largest = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:MAX_DRAWN_CLASSES])
    shown, names = np.ix_(largest, largest), [labels[index] for index in largest]
    heatmap = {
        "type": "heatmap",
        "z": shares[shown].round(3).tolist(),
        "text": [[str(count or "") for count in row] for row in counts[shown].tolist()],
        "texttemplate": "%{text}" if len(names) <= MAX_CLASSES_WITH_COUNTS else "",
        "textfont": {"size": 10},
        "hovertemplate": "%{text} rows, %{z:.0%} of the class<extra></extra>",
        "colorscale": [[0, "#f6f9fc"], [1, BLUE]],
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
    }
    x = named_axis(names, title="predicted")
    y = named_axis(names, title="true", autorange="reversed")
    return chart([heatmap], x, y, height=200 + min(len(names) * ROW_HEIGHT, 720))
