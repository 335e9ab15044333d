"""k-nearest neighbours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from assay.learning.families.family import Family, FitData, FitResult, Hyperparameters
from assay.learning.shape import TableShape
from assay.storage import stored


@stored("Neighbours")
@dataclass(frozen=True)
class Neighbours:
    points: np.ndarray
    targets: np.ndarray
    count: int
    by_distance: bool

    @cached_property
    def _index(self) -> KDTree:
        return KDTree(self.points)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        distances, indices = self._index.query(x, list(range(1, self.count + 1)))
        weights = 1 / (distances + 1e-3) if self.by_distance else np.ones_like(distances)
        return (
            np.einsum("rk,rko->ro", weights, self.targets[indices]) / weights.sum(axis=1)[:, None]
        )


def fit_neighbours(data: FitData, settings: Hyperparameters) -> FitResult:
    if data.weights is not None:
        raise ValueError(
            "neighbours take no weights; drop half_life, or use oversample or undersample"
        )
    count = min(settings["neighbours"], len(data.y))
    scorer = Neighbours(data.x, data.task.ideal(data.y), count, settings["by_distance"])
    return FitResult(scorer, gives_logits=False)


def _cost(shape: TableShape, settings: Hyperparameters) -> float:
    # Each column doubles the rows that a k-d tree must visit, until it visits them all.
    visited = min(shape.rows, 30 * 2 ** min(shape.width, 20))
    return shape.rows * visited * shape.width * 5e-10


KNN = Family(
    fit_neighbours,
    _cost,
    complexity=3,
    defaults={"neighbours": 15, "by_distance": True},
    capacity=("neighbours", [100, 30, 10, 3]),
)
