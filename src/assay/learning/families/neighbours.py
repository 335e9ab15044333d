"""k-nearest neighbours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from assay.learning.families.family import Family, Settings
from assay.learning.problem import Learned, Lesson
from assay.storage import stored


@stored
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
        distances, places = self._index.query(x, list(range(1, self.count + 1)))
        weights = 1 / (distances + 1e-3) if self.by_distance else np.ones_like(distances)
        return np.einsum("rk,rko->ro", weights, self.targets[places]) / weights.sum(axis=1)[:, None]


def fit_neighbours(lesson: Lesson, settings: Settings) -> Learned:
    if lesson.weights is not None:
        raise ValueError("neighbours take no class weights; use oversample or undersample")
    targets = np.eye(lesson.classes)[lesson.y] if lesson.classes else lesson.y[:, None]
    count = min(settings["neighbours"], len(lesson.y))
    return Learned(
        Neighbours(lesson.x, targets, count, settings["by_distance"]), gives_logits=False
    )


KNN = Family(
    fit_neighbours,
    lambda shape, _: (
        shape.rows * min(shape.rows, 30 * 2 ** min(shape.width, 20)) * shape.width * 5e-10
    ),
    complexity=3,
    defaults={"neighbours": 15, "by_distance": True},
    capacity=("neighbours", [100, 30, 10, 3]),
)
