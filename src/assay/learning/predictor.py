"""The predictor: the chosen candidates' models, and the arithmetic that combines them."""

from dataclasses import dataclass, replace

import numpy as np

from assay.learning.folds import FoldModel
from assay.learning.pooling import Pool
from assay.storage import stored


@stored
@dataclass(frozen=True)
class Member:
    name: str
    models: list[FoldModel]
    calibration: Pool

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.calibration(np.mean([model(x) for model in self.models], axis=0)[None])


@stored
@dataclass(frozen=True)
class Predictor:
    members: list[Member]
    pool: Pool
    calibration: Pool

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.calibration(self.pool(np.array([member(x) for member in self.members]))[None])

    def of_fold(self, fold: int) -> "Predictor":
        """Only the models that never saw this fold's rows."""
        return replace(self, members=[replace(m, models=[m.models[fold]]) for m in self.members])
