"""What it takes to be a model family."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from assay.learning.encoding import Categories, Scaling
from assay.learning.problem import Learned, Lesson, Shape

Settings = dict[str, Any]


@dataclass(frozen=True)
class Family:
    fit: Callable[[Lesson, Settings], Learned]
    # Roughly how many CPU seconds one fit takes. Planning uses this, and never the clock.
    cost: Callable[[Shape, Settings], float]
    # Families with a lower number are easier to explain and to maintain.
    complexity: int
    kind: Literal["baseline", "single", "bagged", "boosted"] = "single"
    defaults: Settings = field(default_factory=dict)
    # The settings that the underlying library takes, besides those in `defaults`.
    more_settings: Callable[[], set[str]] = set
    scaling: Scaling = "robust"
    categories: Categories = "one_hot"
    # The setting that the validation curve varies, and its values from least to most flexible.
    capacity: tuple[str, list[float]] | None = None
    # The setting that caps the rounds, where `cost` assumes that all of them are used.
    rounds_setting: str = ""


def settings_of(*estimators: type) -> Callable[[], set[str]]:
    return lambda: {name for estimator in estimators for name in estimator().get_params()}
