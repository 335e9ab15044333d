"""The questions that every task answers.

`y` holds class numbers or measurements. `scores` has one row for each table row: a probability
for each class, or one estimate.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from assay.errors import AssayError, suggestion
from assay.tasks.metrics import Draws, Weights
from assay.tasks.transforms import TargetTransform

Choice = TypeVar("Choice")


class ExtraRows(NamedTuple):
    """Made-up rows: their targets, and the real rows whose scores they take."""

    y: np.ndarray
    rows: np.ndarray


@dataclass(frozen=True)
class PreparedTarget:
    """One fold's target as a learner sees it."""

    task: "Task"  # with only the classes that this fold holds
    transform: TargetTransform
    rows: np.ndarray | slice  # after any resampling
    weights: np.ndarray | None = None


@dataclass(frozen=True)
class Task(ABC):
    labels: list[str]  # empty for a regression

    name: ClassVar[str]
    objective: ClassVar[str]  # what learners minimise, by LightGBM's name for it
    loss_metric: ClassVar[str]  # ranks candidates, unless the user names another
    comparison_metric: ClassVar[str]  # compares a model with the baseline and the champion
    metric_names: ClassVar[tuple[str, ...]]
    # What a requirement may limit besides the metrics.
    figure_names: ClassVar[tuple[str, ...]] = ("latency_ms", "unfamiliar_share")

    # The steps that turn a predictor into a model.
    has_calibration: ClassVar[bool] = False
    has_threshold: ClassVar[bool] = False
    has_intervals: ClassVar[bool] = False
    instead_of_a_threshold: ClassVar[str] = ""

    # A column that alone explains this share of the target's variation is taken for a leak. It is
    # cut into this many bands for that.
    leak_skill: ClassVar[float]
    leak_bands: ClassVar[int]
    # With few rows, fits are cheap and each fold model needs as many rows as it can get.
    small_table_folds: ClassVar[int] = 8
    # What the monitoring chart follows, in a word and as one of the plant's figures.
    charted: ClassVar[str] = "unfamiliar"
    charted_figure: ClassVar[str] = "unfamiliar_share"

    @property
    def classes(self) -> int:
        return len(self.labels)

    @property
    def width(self) -> int:
        """The columns of `scores`."""
        return self.classes or 1

    @property
    def outputs(self) -> int:
        """The values that a learner must give for each row. Two classes need only one."""
        return 1

    @property
    @abstractmethod
    def description(self) -> str: ...

    # The target

    @abstractmethod
    def class_numbers(self, y: np.ndarray) -> np.ndarray:
        """Each row's class. All measurements are of one class."""

    @abstractmethod
    def strata(self, y: np.ndarray) -> np.ndarray:
        """The sets of rows that a split spreads evenly."""

    @abstractmethod
    def summarise(self, y: np.ndarray) -> dict[str, float]:
        """The target's columns in the audit of a split."""

    @abstractmethod
    def ideal(self, y: np.ndarray) -> np.ndarray:
        """The scores of a perfect model."""

    def defects(self, y: np.ndarray) -> np.ndarray:
        """Of a task with a threshold: 1 for a defect, 0 for a good part and NaN for no label."""
        return y

    def class_counts(self, y: np.ndarray) -> dict[str, int]:
        return {label: int(np.sum(y == number)) for number, label in enumerate(self.labels)}

    def usual_class(self, y: np.ndarray) -> int:
        """The class of the parts without a fault."""
        return int(np.bincount(self.class_numbers(y)).argmax())

    def ordinary(self, y: np.ndarray) -> np.ndarray:
        """The rows that define what is familiar."""
        return np.ones(len(y), bool)

    def ranks(self, y: np.ndarray) -> np.ndarray | None:
        """The target's ranks, where its values have an order."""
        return None

    def suits_a_log(self, y: np.ndarray) -> bool:
        return False

    # Learning

    @abstractmethod
    def pick(self, *, classifier: Choice, regressor: Choice) -> Choice:
        """For a learner that comes in two forms, as scikit-learn's estimators do."""

    @abstractmethod
    def prepare_target(
        self, y: np.ndarray, *, imbalance: str, log_target: bool, random: np.random.Generator
    ) -> PreparedTarget: ...

    @abstractmethod
    def constant_output(self, y: np.ndarray) -> np.ndarray:
        """The best raw output of a learner that sees no feature."""

    @abstractmethod
    def raw_loss(self, y: np.ndarray, raw: np.ndarray) -> float:
        """The mean loss of a learner's raw output: logits, or standardised estimates."""

    @abstractmethod
    def blend_terms(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """For each member and row, the one number whose average decides a blend's loss."""

    @abstractmethod
    def blend_losses(self, averaged_terms: np.ndarray) -> np.ndarray: ...

    # Measuring

    @property
    def aspects(self) -> list["Task"]:
        """The tasks whose metrics apply: that of `y`, and that of `defects` if it is another."""
        return [self]

    @abstractmethod
    def losses(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Each row's share of the loss that fitting minimises."""

    @abstractmethod
    def errors(self, y: np.ndarray, scores: np.ndarray, threshold: float) -> np.ndarray:
        """Each row's error as a plant counts it: wrong or not, or by how much."""

    @abstractmethod
    def kinds_of_error(
        self, y: np.ndarray, scores: np.ndarray, threshold: float
    ) -> dict[str, np.ndarray]:
        """Each row's share of the figures that are followed from period to period."""

    @abstractmethod
    def draws(self, y: np.ndarray, scores: np.ndarray, threshold: float, weights: Weights) -> Draws:
        """Every metric under each set of weights."""

    def measure(
        self, y: np.ndarray, scores: np.ndarray, threshold: float = 0.5
    ) -> dict[str, float]:
        drawn = self.draws(y, scores, threshold, Weights.equal(np.ones(len(y))))
        return {name: float(values[0]) for name, values in drawn.items()}

    def score(self, metric: str, y: np.ndarray, scores: np.ndarray) -> float:
        if metric == "log_loss":
            # The usual metric, without the cost of all the others.
            return float(self.losses(y, scores).mean())
        return self.measure(y, scores)[metric]

    def checked_metric(self, metric: str | None) -> str:
        if metric and metric not in self.metric_names:
            hint = suggestion(metric, self.metric_names)
            raise AssayError(f'"{metric}" (--metric) is no metric of a {self.name} task. {hint}')
        return metric or self.loss_metric

    def details(self, y: np.ndarray, scores: np.ndarray) -> dict[str, Any]:
        """What holdout_metrics.json holds besides the metrics."""
        return {}

    def extremes(self, y: np.ndarray, scores: np.ndarray) -> tuple[ExtraRows, ExtraRows]:
        """The worst and the best rows that the next sample could plausibly hold."""
        losses = self.losses(y, scores)
        worst, best = np.array([losses.argmax()]), np.array([losses.argmin()])
        return ExtraRows(y[worst], worst), ExtraRows(y[best], best)

    def across_threshold(self, extremes: np.ndarray, threshold: float) -> np.ndarray:
        """The scores of those rows, moved so that either decision remains possible."""
        return extremes

    # Predicting

    def check_has_threshold(self) -> None:
        if not self.has_threshold:
            raise AssayError(f"A {self.name} model has no threshold. {self.instead_of_a_threshold}")

    @abstractmethod
    def decide(self, scores: np.ndarray, threshold: float) -> np.ndarray:
        """Each row's class number or estimate."""

    @abstractmethod
    def spelled(self, y: np.ndarray) -> Any:
        """An array of labels as the user spelled them, or of measurements."""

    def score_columns(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        return {f"score_{label}": scores[:, index] for index, label in enumerate(self.labels)}

    def leading_score_column(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        """The one probability that matters for each row, where scores are probabilities."""
        return {}

    # Explaining

    def needs_reasons(self, decided: np.ndarray) -> np.ndarray:
        return np.ones(len(decided), bool)

    def explained_columns(self, scores: np.ndarray) -> np.ndarray:
        """For each row, the column of `scores` that its reasons are about."""
        return scores.argmax(axis=1)

    def reason_strengths(self, effects: np.ndarray) -> np.ndarray:
        """Only what speaks for the predicted class is a reason for it."""
        return effects

    def curve_column(self, mean_scores: np.ndarray) -> int:
        """The column of `scores` that a what-if curve shows: the one that moves most."""
        return int(mean_scores.var(axis=0).argmax()) if len(mean_scores) else 0

    # Monitoring

    @abstractmethod
    def monitored_score(self, scores: np.ndarray) -> np.ndarray:
        """One number for each row, whose drift is watched."""
