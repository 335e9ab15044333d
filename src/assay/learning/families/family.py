"""What it takes to be a model family: what one fit is given, and what it gives back."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np

from assay.compute.threads import was_abandoned
from assay.learning.encoding import Categories, Scaling
from assay.learning.shape import TableShape
from assay.tasks.base import Task

Hyperparameters = dict[str, Any]
# For each round: its number, the training loss and the validation loss.
History = list[list[float]]


class Scorer(Protocol):
    def __call__(self, x: np.ndarray) -> np.ndarray:
        """One row of logits, probabilities or estimates for each encoded row."""


@dataclass(frozen=True, kw_only=True)
class FitData:
    """Encoded rows to learn from. Classes are numbered from 0, and a numeric target is standard."""

    task: Task
    x: np.ndarray
    y: np.ndarray
    units: np.ndarray
    seed: int
    weights: np.ndarray | None = None
    categorical: list[int] = field(default_factory=list)
    # Rows on which to stop early. Without them, train for `rounds`, or the family's default.
    valid_x: np.ndarray | None = None
    valid_y: np.ndarray | None = None
    rounds: int | None = None
    deadline: float = math.inf

    def out_of_time(self) -> bool:
        return time.time() > self.deadline or was_abandoned()


@dataclass(frozen=True)
class FitResult:
    scorer: Scorer
    gives_logits: bool = True
    # For the families that train in rounds.
    rounds: int | None = None
    history: History = field(default_factory=list)


Fit = Callable[[FitData, Hyperparameters], FitResult]


@dataclass(frozen=True)
class Family:
    fit: Fit
    # Roughly how many CPU seconds one fit takes. Planning uses this, and never the clock.
    cost: Callable[[TableShape, Hyperparameters], float]
    # Families with a lower number are easier to explain and to maintain.
    complexity: int
    kind: Literal["baseline", "single", "bagged", "boosted"] = "single"
    defaults: Hyperparameters = field(default_factory=dict)
    # The settings that the underlying library takes, besides those in `defaults`.
    more_settings: Callable[[], set[str]] = set
    scaling: Scaling = "robust"
    categories: Categories = "one_hot"
    # The setting that the validation curve varies, and its values from least to most flexible.
    capacity: tuple[str, list[float]] | None = None
    # The setting that caps the rounds, where `cost` assumes that all of them are used.
    rounds_setting: str = ""


def by_task(*, classifier: Fit, regressor: Fit) -> Fit:
    """For a family that learns classes in one way and measurements in another."""

    def fit(data: FitData, settings: Hyperparameters) -> FitResult:
        return data.task.pick(classifier=classifier, regressor=regressor)(data, settings)

    return fit


def settings_of(*estimators: type) -> Callable[[], set[str]]:
    return lambda: {name for estimator in estimators for name in estimator().get_params()}
