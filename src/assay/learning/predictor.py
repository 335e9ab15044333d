"""The predictor: the chosen candidates' models, and the arithmetic that combines them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from assay.learning.combining import Combiner
from assay.learning.folds import FoldModel
from assay.storage import stored


@stored("Member")
@dataclass(frozen=True)
class Member:
    name: str
    models: list[FoldModel]
    calibration: Combiner

    def __call__(self, x: np.ndarray) -> np.ndarray:
        averaged = np.mean([model(x) for model in self.models], axis=0)
        return self.calibration(averaged[None])


@stored("Predictor")
@dataclass(frozen=True)
class Predictor:
    members: list[Member]
    combiner: Combiner
    calibration: Combiner

    def __call__(self, x: np.ndarray) -> np.ndarray:
        combined = self.combiner(np.array([member(x) for member in self.members]))
        return self.calibration(combined[None])

    @property
    def folds(self) -> int:
        return max(len(member.models) for member in self.members)

    def of_fold(self, fold: int) -> Self:
        """Only the models that never saw this fold's rows. A refitted member keeps its one."""
        members = [
            replace(member, models=[member.models[fold % len(member.models)]])
            for member in self.members
        ]
        return replace(self, members=members)
