"""Predicting a measurement."""

from typing import Any

import numpy as np
import pandas as pd

from assay.tasks import metrics
from assay.tasks.base import Choice, PreparedTarget, Task
from assay.tasks.metrics import Draws, Weights
from assay.tasks.transforms import TargetScaler


def quartile_numbers(values: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.nanquantile(values, [0.25, 0.5, 0.75]), values)


class Regression(Task):
    name = "regression"
    objective = "l2"
    loss_metric = "rmse"
    comparison_metric = "rmse"
    metric_names = ("rmse", "mae", "r2")
    has_intervals = True
    instead_of_a_threshold = "Leave it out, or train with the limits, as in --spec 9.5:12."
    # One honest sensor often explains most of a measurement, so the bar is high and the bands fine.
    leak_skill = 0.985
    leak_bands = 100

    @property
    def description(self) -> str:
        return "regression"

    def class_numbers(self, y: np.ndarray) -> np.ndarray:
        return np.zeros(len(y), int)

    def strata(self, y: np.ndarray) -> np.ndarray:
        return quartile_numbers(y)

    def summarise(self, y: np.ndarray) -> dict[str, float]:
        return {"target_mean": float(y.mean())}

    def ideal(self, y: np.ndarray) -> np.ndarray:
        return y[:, None]

    def ranks(self, y: np.ndarray) -> np.ndarray:
        return pd.Series(y).rank().to_numpy()

    def suits_a_log(self, y: np.ndarray) -> bool:
        """Positive, with a skewness above 1."""
        centred = y - y.mean()
        return bool(y.min() > 0 and np.mean(centred**3) > np.mean(centred**2) ** 1.5)

    def pick(self, *, classifier: Choice, regressor: Choice) -> Choice:
        return regressor

    def prepare_target(
        self, y: np.ndarray, *, imbalance: str, log_target: bool, random: np.random.Generator
    ) -> PreparedTarget:
        if log_target and y.min() <= 0:
            raise ValueError("log_target needs a target above 0")
        values = np.log(y) if log_target else y
        scaler = TargetScaler(float(values.mean()), float(values.std()) or 1.0, log_target)
        return PreparedTarget(self, scaler, rows=slice(None))

    def constant_output(self, y: np.ndarray) -> np.ndarray:
        return np.array([y.mean()])

    def raw_loss(self, y: np.ndarray, raw: np.ndarray) -> float:
        return float(self.losses(y, raw).mean())

    def blend_terms(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return scores[:, :, 0] - y

    def blend_losses(self, averaged_terms: np.ndarray) -> np.ndarray:
        return averaged_terms**2

    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (y - scores[:, 0]) ** 2

    def errors(self, y: np.ndarray, scores: np.ndarray, threshold: float) -> np.ndarray:
        return np.abs(y - scores[:, 0])

    def kinds_of_error(
        self, y: np.ndarray, scores: np.ndarray, threshold: float
    ) -> dict[str, np.ndarray]:
        return {"typical error": self.errors(y, scores, threshold), "bias": scores[:, 0] - y}

    def draws(self, y: np.ndarray, scores: np.ndarray, threshold: float, weights: Weights) -> Draws:
        return metrics.regression(y, scores, weights)

    def decide(self, scores: np.ndarray, threshold: float) -> np.ndarray:
        return scores[:, 0]

    def spelled(self, y: np.ndarray) -> Any:
        return y

    def reason_strengths(self, effects: np.ndarray) -> np.ndarray:
        return np.abs(effects)

    def monitored_score(self, scores: np.ndarray) -> np.ndarray:
        return scores[:, 0]
