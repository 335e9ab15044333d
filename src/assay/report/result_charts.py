"""The figures about the test rows, which differ by task."""

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve, roc_curve

from assay.assessment.ranges import COVERAGE
from assay.model.run import Run
from assay.report.drawing import (
    AMBER,
    BLUE,
    GREY,
    Figure,
    bars,
    chart,
    dots,
    labels,
    line,
    named_axis,
)

MOST_POINTS = 400
MOST_CLASSES = 50
UNIT = {"range": [-0.02, 1.02]}


def _thinned(*arrays: np.ndarray, most: int = MOST_POINTS) -> list[np.ndarray]:
    places = np.unique(np.linspace(0, len(arrays[0]) - 1, most).round().astype(int))
    return [array[places] for array in arrays]


def _probability_charts(truth: np.ndarray, score: np.ndarray) -> dict[str, Figure]:
    precision, recall = _thinned(*precision_recall_curve(truth, score)[:2])
    false_calls, caught = _thinned(*roc_curve(truth, score)[:2])
    # Bands of the score, not of the rows: with rare defects nearly all rows score close to 0.
    edges = [0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95]
    rows = pd.DataFrame({"score": score, "truth": truth}).groupby(np.searchsorted(edges, score))
    bands = rows.mean()[rows.size() >= 5]
    diagonal = line([0, 1], [0, 1], "", GREY, "dot")
    by_chance = line([0, 1], [truth.mean()] * 2, "baseline", GREY, "dot")
    return {
        "precision_recall": chart(
            [by_chance, line(recall, precision, "")],
            UNIT | {"title": "recall"},
            UNIT | {"title": "precision"},
        ),
        "roc": chart(
            [diagonal, line(false_calls, caught, "")],
            UNIT | {"title": "false call rate"},
            UNIT | {"title": "recall"},
        ),
        "calibration": chart(
            [diagonal, line(bands["score"], bands["truth"], "", mode="lines+markers")],
            UNIT | {"title": "predicted probability"},
            UNIT | {"title": "observed share"},
        ),
    }


def _binary(run: Run) -> dict[str, Figure]:
    test = run.holdout.metrics
    figures = _probability_charts(run.study.test.table.y == 1, run.holdout.scores[:, 1])
    for name, x, y in [
        ("precision_recall", "recall", "precision"),
        ("roc", "false_call_rate", "recall"),
    ]:
        figures[name]["data"].append(dots([test[x]], [test[y]], "threshold", AMBER, 10))
    return figures


def _multiclass(run: Run) -> dict[str, Figure]:
    task, y, scores = run.model.task, run.study.test.table.y, run.holdout.scores
    counts = np.array(task.details(y, scores)["confusion_matrix"]["rows_are_truth"])
    shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:MOST_CLASSES])
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    names, few = [task.labels[place] for place in shown], len(shown) <= 24
    cells = counts[np.ix_(shown, shown)].tolist()
    heat = {
        "type": "heatmap",
        "z": shares[np.ix_(shown, shown)].round(3).tolist(),
        "text": [[str(count or "") for count in row] for row in cells],
        "texttemplate": "%{text}" if few else "",
        "textfont": {"size": 10},
        "hovertemplate": "%{text} rows, %{z:.0%} of the class<extra></extra>",
        "colorscale": [[0, "#f6f9fc"], [1, BLUE]],
        **{"zmin": 0, "zmax": 1, "showscale": False, "xgap": 1, "ygap": 1},
    }
    x, y_axis = (
        named_axis(names, title="predicted"),
        named_axis(names, title="true", autorange="reversed"),
    )
    confusion = chart([heat], x, y_axis, 200 + min(len(shown) * 24, 720))
    return _probability_charts(task.ideal(y).ravel() == 1, scores.ravel()) | {
        "confusion": confusion
    }


def _regression(run: Run) -> dict[str, Figure]:
    assert run.model.ranges
    order = np.argsort(run.holdout.scores[:, 0])
    predicted, y = run.holdout.scores[order, 0], run.study.test.table.y[order]
    ends, target = run.model.ranges.around(predicted), labels([run.model.schema.target.name], 26)[0]
    inside = (ends["lower"] <= y) & (y <= ends["upper"])
    fifths = [100 * part.mean() for part in np.array_split(inside, min(5, len(y)))]
    at, truth, reach = _thinned(predicted, y, ends["upper"] - predicted, most=1500)
    residuals = [line(at, side * reach, "90% interval", AMBER, "dot") for side in (1, -1)]
    goal = line([0.4, len(fifths) + 0.6], [100 * COVERAGE] * 2, "promised", AMBER, "dot")
    return {
        "fit": chart(
            [
                dots(at, truth, "", BLUE, 4, opacity=0.45),
                line(at[[0, -1]], at[[0, -1]], "", GREY, "dot"),
            ],
            "predicted",
            f"true {target}",
        ),
        "residuals": chart(
            [dots(at, truth - at, "", BLUE, 4, opacity=0.45), *residuals],
            "predicted",
            "true minus predicted",
        ),
        "coverage": chart(
            [bars(np.arange(1, len(fifths) + 1), fifths, width=0.6), goal],
            {"title": "fifth of the predictions, low to high", "dtick": 1, "showgrid": False},
            {"title": "inside the interval", "ticksuffix": "%", "range": [0, 102]},
        ),
    }


RESULT_CHARTS = {"binary": _binary, "multiclass": _multiclass, "regression": _regression}
