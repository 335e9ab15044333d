"""The charts of any classifier's probabilities."""

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve, roc_curve

from assay.report.drawing import Figure, Trace, chart, evenly_spaced, guide, line

MAX_CURVE_POINTS = 400
# Bands of the score, not of the rows: with rare defects nearly all rows score close to 0.
CALIBRATION_EDGES = [0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95]
MIN_CALIBRATION_ROWS = 5


def probability_charts(truth: np.ndarray, score: np.ndarray) -> dict[str, Figure]:
    precision, recall, _ = precision_recall_curve(truth, score)
    precision, recall = evenly_spaced(precision, recall, most=MAX_CURVE_POINTS)
    false_calls, caught, _ = roc_curve(truth, score)
    false_calls, caught = evenly_spaced(false_calls, caught, most=MAX_CURVE_POINTS)
    rows = pd.DataFrame({"score": score, "truth": truth})
    by_band = rows.groupby(np.searchsorted(CALIBRATION_EDGES, score))
    observed = by_band.mean()[by_band.size() >= MIN_CALIBRATION_ROWS]
    diagonal = guide([0, 1], [0, 1])
    by_chance = guide([0, 1], [truth.mean()] * 2, "baseline")
    return {
        "precision_recall": _unit_square(
            [by_chance, line(recall, precision)], "recall", "precision"
        ),
        "roc": _unit_square([diagonal, line(false_calls, caught)], "false call rate", "recall"),
        "calibration": _unit_square(
            [diagonal, line(observed["score"], observed["truth"], mode="lines+markers")],
            "predicted probability",
            "observed share",
        ),
    }


def _unit_square(traces: list[Trace], x: str, y: str) -> Figure:
    axis = {"range": [-0.02, 1.02]}
    return chart(traces, axis | {"title": x}, axis | {"title": y})
