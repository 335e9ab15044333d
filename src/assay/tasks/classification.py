"""Predicting a label: one of two, with a threshold, or the most likely of many."""

from typing import Any

import numpy as np
import pandas as pd

from assay.errors import quoted
from assay.tasks import metrics
from assay.tasks.base import Choice, ExtraRows, PreparedTarget, Task
from assay.tasks.imbalance import rebalance
from assay.tasks.metrics import Draws, Weights
from assay.tasks.transforms import ClassProbabilities


class Classification(Task):
    loss_metric = "log_loss"
    metric_names = (
        "accuracy",
        "precision",
        "recall",
        "f1",
        "roc_auc",
        "average_precision",
        "log_loss",
        "brier",
    )
    has_calibration = True
    leak_skill = 0.85
    leak_bands = 12  # for each class

    def class_numbers(self, y: np.ndarray) -> np.ndarray:
        return y.astype(int)

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y

    def summarise(self, y: np.ndarray) -> dict[str, float]:
        return {f"rate_{label}": count / len(y) for label, count in self.class_counts(y).items()}

    def ideal(self, y: np.ndarray) -> np.ndarray:
        return np.eye(self.classes)[y.astype(int)]

    def pick(self, *, classifier: Choice, regressor: Choice) -> Choice:
        return classifier

    def prepare_target(
        self, y: np.ndarray, *, imbalance: str, log_target: bool, random: np.random.Generator
    ) -> PreparedTarget:
        present, classes = np.unique(y.astype(int), return_inverse=True)
        labels = [self.labels[number] for number in present]
        task = Binary(labels) if len(labels) == 2 else Multiclass(labels)
        balance = rebalance(classes, imbalance, random)
        transform = ClassProbabilities(
            present, self.classes, from_logits=True, correction=balance.correction
        )
        return PreparedTarget(task, transform, balance.rows, balance.weights)

    def constant_output(self, y: np.ndarray) -> np.ndarray:
        counts = np.bincount(y, minlength=self.classes)
        return np.log(counts / counts.sum())

    def blend_terms(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return scores[:, np.arange(len(y)), y.astype(int)]

    def blend_losses(self, averaged_terms: np.ndarray) -> np.ndarray:
        return -metrics.soft_log(averaged_terms)

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return metrics.log_losses(y, scores)

    def errors(self, y: np.ndarray, scores: np.ndarray, threshold: float) -> np.ndarray:
        return (self.decide(scores, threshold) != y).astype(float)

    def spelled(self, y: np.ndarray) -> Any:
        return pd.array(np.array(self.labels, object)[y.astype(int)], dtype="str")

    def leading_score_column(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        return {"score": scores[np.arange(len(scores)), self.explained_columns(scores)]}

    def monitored_score(self, scores: np.ndarray) -> np.ndarray:
        # 0.001 and 0.002 are the same verdict on a part.
        return self.leading_score_column(scores)["score"].round(2)


class Binary(Classification):
    """The positive class, which the model is to catch, is the second."""

    name = "binary"
    objective = "binary"
    comparison_metric = "roc_auc"
    figure_names = (
        *Task.figure_names,
        *metrics.COUNTS,
        "escape_rate",
        "false_call_rate",
        "share_flagged",
        "review_share",
        "outgoing_defect_rate",
    )
    has_threshold = True
    charted, charted_figure = "flagged", "share_flagged"

    @property
    def description(self) -> str:
        return f"binary, catching {quoted(self.labels[1:])}"

    def usual_class(self, y: np.ndarray) -> int:
        return 0

    def ordinary(self, y: np.ndarray) -> np.ndarray:
        return y == 0

    def raw_loss(self, y: np.ndarray, raw: np.ndarray) -> float:
        signs = 1 - 2 * y
        return float(np.mean(np.logaddexp(0, signs * raw[:, 0])))

    def kinds_of_error(
        self, y: np.ndarray, scores: np.ndarray, threshold: float
    ) -> dict[str, np.ndarray]:
        wrong = self.errors(y, scores, threshold)
        return {"misses": wrong * y, "false calls": wrong * (1 - y)}

    def draws(self, y: np.ndarray, scores: np.ndarray, threshold: float, weights: Weights) -> Draws:
        return metrics.binary(y, scores, threshold, weights)

    def extremes(self, y: np.ndarray, scores: np.ndarray) -> tuple[ExtraRows, ExtraRows]:
        lowest_and_highest = np.array([scores[:, 1].argmin(), scores[:, 1].argmax()])
        both_wrong = ExtraRows(np.array([1, 0]), lowest_and_highest)
        both_right = ExtraRows(np.array([0, 1]), lowest_and_highest)
        return both_wrong, both_right

    def across_threshold(self, extremes: np.ndarray, threshold: float) -> np.ndarray:
        low, high = extremes[:, 1]
        ends = np.clip([min(low, threshold - 1e-9), max(high, threshold)], 0, 1)
        return np.column_stack([1 - ends, ends])

    def decide(self, scores: np.ndarray, threshold: float) -> np.ndarray:
        return (scores[:, 1] >= threshold).astype(int)

    def score_columns(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        return {"score": scores[:, 1]}

    def needs_reasons(self, decided: np.ndarray) -> np.ndarray:
        return decided == 1

    def explained_columns(self, scores: np.ndarray) -> np.ndarray:
        return np.ones(len(scores), int)

    def curve_column(self, mean_scores: np.ndarray) -> int:
        return 1


class Multiclass(Classification):
    name = "multiclass"
    objective = "multiclass"
    comparison_metric = "log_loss"
    instead_of_a_threshold = "Train without one, or pool the fault labels with --positive."
    small_table_folds = 5  # boosters grow a tree for each class, so even small fits are dear

    @property
    def outputs(self) -> int:
        return self.classes

    @property
    def description(self) -> str:
        return f"{self.classes} classes"

    def raw_loss(self, y: np.ndarray, raw: np.ndarray) -> float:
        shifted = raw - raw.max(axis=1, keepdims=True)
        return float(np.mean(np.log(np.exp(shifted).sum(axis=1)) - shifted[np.arange(len(y)), y]))

    def kinds_of_error(
        self, y: np.ndarray, scores: np.ndarray, threshold: float
    ) -> dict[str, np.ndarray]:
        return {"wrong": self.errors(y, scores, threshold)}

    def draws(self, y: np.ndarray, scores: np.ndarray, threshold: float, weights: Weights) -> Draws:
        return metrics.multiclass(y, scores, weights)

    def details(self, y: np.ndarray, scores: np.ndarray) -> dict[str, Any]:
        matrix = np.zeros((self.classes, self.classes), int)
        np.add.at(matrix, (y.astype(int), scores.argmax(axis=1)), 1)
        right, rows, called = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
        by_class = metrics.from_counts(tp=right, fp=called - right, fn=rows - right)
        by_class["rows"] = rows
        return {
            "classes": {
                label: {name: values[index].item() for name, values in by_class.items()}
                for index, label in enumerate(self.labels)
            },
            "confusion_matrix": {"labels": self.labels, "rows_are_truth": matrix.tolist()},
        }

    def extremes(self, y: np.ndarray, scores: np.ndarray) -> tuple[ExtraRows, ExtraRows]:
        worst, best = super().extremes(y, scores)
        # Where no row is wrong, the next might still belong to the second most likely class.
        second, first = np.argsort(scores[worst.rows[0]])[-2:]
        return ExtraRows(np.where(worst.y == first, second, worst.y), worst.rows), best

    def decide(self, scores: np.ndarray, threshold: float) -> np.ndarray:
        return scores.argmax(axis=1)
