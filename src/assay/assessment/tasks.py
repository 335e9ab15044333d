"""All that differs between binary, multiclass and regression tasks.

Scores always have one row for each table row: a probability for each class, or one estimate.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from assay.assessment import metrics
from assay.assessment.metrics import Draws, Weights
from assay.errors import AssayError, suggestion
from assay.tables.schema import Schema

# Made-up rows: their targets, and the real rows whose scores they take.
ExtraRows = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Task(ABC):
    labels: list[str]

    name: ClassVar[str]
    classifies: ClassVar[bool] = True
    has_threshold: ClassVar[bool] = False
    loss_metric: ClassVar[str] = "log_loss"
    comparison_metric: ClassVar[str] = "log_loss"
    metric_names: ClassVar[tuple[str, ...]] = (
        *("accuracy", "precision", "recall", "f1"),
        *("roc_auc", "average_precision", "log_loss", "brier"),
    )

    @property
    def width(self) -> int:
        return len(self.labels) or 1

    @abstractmethod
    def draws(self, y: np.ndarray, scores: np.ndarray, threshold: float, weights: Weights) -> Draws:
        """Every metric under each set of weights."""

    def measure(
        self, y: np.ndarray, scores: np.ndarray, threshold: float = 0.5
    ) -> dict[str, float]:
        drawn = self.draws(y, scores, threshold, Weights.equal(len(y)))
        return {name: float(values[0]) for name, values in drawn.items()}

    def score(self, metric: str, y: np.ndarray, scores: np.ndarray) -> float:
        if metric == "log_loss":
            return float(self.losses(y, scores).mean())
        return self.measure(y, scores)[metric]

    def checked_metric(self, metric: str | None, setting: str = "--metric") -> str:
        if metric and metric not in self.metric_names:
            hint = suggestion(metric, self.metric_names)
            raise AssayError(f'"{metric}" ({setting}) is no metric of a {self.name} task. {hint}')
        return metric or self.loss_metric

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Each row's share of the loss that fitting minimises."""
        return metrics.log_losses(y, scores)

    def ideal(self, y: np.ndarray) -> np.ndarray:
        """The scores of a perfect model."""
        return np.eye(self.width)[y.astype(int)]

    def decide(self, scores: np.ndarray, threshold: float) -> np.ndarray:
        return scores.argmax(axis=1)

    def errors(self, y: np.ndarray, scores: np.ndarray, threshold: float) -> np.ndarray:
        return (self.decide(scores, threshold) != y).astype(float)

    def spelled(self, values: np.ndarray) -> np.ndarray:
        return np.array(self.labels, object)[values.astype(int)]

    def score_columns(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        return {f"score_{label}": scores[:, place] for place, label in enumerate(self.labels)}

    def summary(self, scores: np.ndarray) -> np.ndarray:
        """One number for each row."""
        return scores.max(axis=1)

    def watched(self, scores: np.ndarray) -> np.ndarray:
        """The summary as monitoring sees it: 0.001 and 0.002 are the same verdict on a part."""
        return self.summary(scores).round(2) if self.classifies else scores[:, 0]

    def ordinary(self, y: np.ndarray) -> np.ndarray:
        """The rows that define what is familiar."""
        return np.ones(len(y), bool)

    def extremes(self, y: np.ndarray, scores: np.ndarray) -> tuple[ExtraRows, ExtraRows]:
        """The worst and the best rows that the next sample could plausibly hold."""
        losses = self.losses(y, scores)
        worst, best = np.array([losses.argmax()]), np.array([losses.argmin()])
        return (y[worst], worst), (y[best], best)

    def reaching(self, extremes: np.ndarray, threshold: float) -> np.ndarray:
        """The scores of those rows, moved so that either decision remains possible."""
        return extremes

    def details(self, y: np.ndarray, scores: np.ndarray) -> dict[str, Any]:
        return {}


class Binary(Task):
    name = "binary"
    has_threshold = True
    comparison_metric = "roc_auc"

    def draws(self, y: np.ndarray, scores: np.ndarray, threshold: float, weights: Weights) -> Draws:
        return metrics.binary(y, scores, threshold, weights)

    def decide(self, scores: np.ndarray, threshold: float) -> np.ndarray:
        return (scores[:, 1] >= threshold).astype(int)

    def score_columns(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        return {"score": scores[:, 1]}

    def summary(self, scores: np.ndarray) -> np.ndarray:
        return scores[:, 1]

    def ordinary(self, y: np.ndarray) -> np.ndarray:
        return y == 0

    def extremes(self, y: np.ndarray, scores: np.ndarray) -> tuple[ExtraRows, ExtraRows]:
        ends = np.array([scores[:, 1].argmin(), scores[:, 1].argmax()])
        return (np.array([1, 0]), ends), (np.array([0, 1]), ends)

    def reaching(self, extremes: np.ndarray, threshold: float) -> np.ndarray:
        low, high = extremes[:, 1]
        ends = np.clip([min(low, threshold - 1e-9), max(high, threshold)], 0, 1)
        return np.column_stack([1 - ends, ends])


class Multiclass(Task):
    name = "multiclass"

    def draws(self, y: np.ndarray, scores: np.ndarray, threshold: float, weights: Weights) -> Draws:
        return metrics.multiclass(y, scores, weights)

    def extremes(self, y: np.ndarray, scores: np.ndarray) -> tuple[ExtraRows, ExtraRows]:
        (label, row), best = super().extremes(y, scores)
        # Where no row is wrong, the next might still belong to the second most likely class.
        second, first = np.argsort(scores[row[0]])[-2:]
        return (np.where(label == first, second, label), row), best

    def details(self, y: np.ndarray, scores: np.ndarray) -> dict[str, Any]:
        matrix = np.zeros((self.width, self.width), int)
        np.add.at(matrix, (y.astype(int), scores.argmax(axis=1)), 1)
        right, rows = matrix.diagonal(), matrix.sum(axis=1)
        each = metrics.from_counts(right, matrix.sum(axis=0) - right, rows - right) | {"rows": rows}
        return {
            "classes": {
                label: {name: values[place].item() for name, values in each.items()}
                for place, label in enumerate(self.labels)
            },
            "confusion_matrix": {"labels": self.labels, "rows_are_truth": matrix.tolist()},
        }


class Regression(Task):
    name = "regression"
    classifies = False
    loss_metric = comparison_metric = "rmse"
    metric_names = ("rmse", "mae", "r2")

    def draws(self, y: np.ndarray, scores: np.ndarray, threshold: float, weights: Weights) -> Draws:
        return metrics.regression(y, scores, weights)

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (y - scores[:, 0]) ** 2

    def ideal(self, y: np.ndarray) -> np.ndarray:
        return y[:, None]

    def decide(self, scores: np.ndarray, threshold: float) -> np.ndarray:
        return scores[:, 0]

    def errors(self, y: np.ndarray, scores: np.ndarray, threshold: float) -> np.ndarray:
        return np.abs(y - scores[:, 0])

    def spelled(self, values: np.ndarray) -> np.ndarray:
        return values

    def score_columns(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        return {}


_TASKS: dict[str, type[Binary | Multiclass | Regression]] = {
    "binary": Binary,
    "multiclass": Multiclass,
    "regression": Regression,
}


def task_of(schema: Schema) -> Task:
    return _TASKS[schema.task](schema.labels)
