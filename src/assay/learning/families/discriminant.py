"""Quadratic discriminants, which find faults that change a signal's spread and not its mean."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from assay.learning.families.family import Family, FitData, FitResult, Hyperparameters
from assay.learning.shape import TableShape
from assay.storage import stored


@stored("Discriminant")
@dataclass(frozen=True)
class Discriminant:
    """Each class is a Student's t cloud with a shape of its own."""

    whitening: np.ndarray
    centres: np.ndarray
    offsets: np.ndarray
    tails: float

    def __call__(self, x: np.ndarray) -> np.ndarray:
        offsets_from_centres = (x @ self.whitening).reshape(
            len(x), *self.centres.shape
        ) - self.centres
        distances = np.einsum("rcd,rcd->rc", offsets_from_centres, offsets_from_centres)
        return self.offsets - (self.tails + x.shape[1]) / 2 * np.log1p(distances / self.tails)


def fit_discriminant(data: FitData, settings: Hyperparameters) -> FitResult:
    if not data.task.classes:
        raise ValueError("a discriminant needs classes")
    clouds = [data.x[data.y == label].astype(float) for label in range(data.task.classes)]
    scatters = [(cloud - cloud.mean(axis=0)).T @ (cloud - cloud.mean(axis=0)) for cloud in clouds]
    identity = np.eye(data.x.shape[1])
    pooled = sum(scatters) / len(data.y) + settings["ridge"] * identity
    # Each class's covariance is drawn towards the pooled one, as if by this many more rows.
    prior_rows = settings["pooling"] * len(identity)
    whitening, centres, offsets = [], [], []
    for cloud, scatter in zip(clouds, scatters, strict=True):
        root = np.linalg.cholesky((scatter + prior_rows * pooled) / (len(cloud) + prior_rows))
        whitening.append(solve_triangular(root, identity, lower=True).T)
        centres.append(cloud.mean(axis=0) @ whitening[-1])
        offsets.append(np.log(len(cloud)) - np.log(root.diagonal()).sum())
    scorer = Discriminant(
        np.hstack(whitening), np.array(centres), np.array(offsets), settings["tails"]
    )
    return FitResult(scorer)


def _cost(shape: TableShape, settings: Hyperparameters) -> float:
    return 0.005 + shape.rows * shape.width**2 * (2 + shape.task.classes) * 1e-10


DISCRIMINANT = Family(
    fit_discriminant,
    _cost,
    complexity=3,
    defaults={"pooling": 1.0, "ridge": 0.01, "tails": 10.0},
    capacity=("pooling", [100, 10, 1, 0.1]),
)
