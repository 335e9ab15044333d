"""The search spaces in the settings, as Optuna's distributions and as grids."""

from importlib.util import find_spec
from typing import Any

import numpy as np
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from assay.learning.families.family import Hyperparameters
from assay.learning.specs import CHOICES, CandidateSpec
from assay.parameters.sections import SearchRange

GRID_POINTS = 4


def distribution(entry: SearchRange | list[Any]) -> BaseDistribution:
    if isinstance(entry, list):
        return CategoricalDistribution(entry)
    if isinstance(entry.low, int) and isinstance(entry.high, int):
        return IntDistribution(entry.low, entry.high, entry.log, int(entry.step or 1))
    return FloatDistribution(entry.low, entry.high, entry.log, entry.step)


def grid_points(entry: SearchRange | list[Any]) -> list[Any]:
    if isinstance(entry, list):
        return entry
    if entry.step:
        points = np.arange(entry.low, entry.high + entry.step / 2, entry.step)
    else:
        points = (np.geomspace if entry.log else np.linspace)(entry.low, entry.high, GRID_POINTS)
    whole = isinstance(entry.low, int) and isinstance(entry.high, int)
    return np.unique(points.round().astype(int) if whole else points).tolist()


def check_space(family: str, space: Hyperparameters) -> None:
    if family != "torch" or find_spec("torch"):
        keys = [key for key in space if key not in CHOICES]
        CandidateSpec.checked("tuning.spaces", dict.fromkeys(keys) | {"family": family})
