"""Kernels, and the weighted sum of them that both Gaussian processes and SVMs are.

With r the distance between two rows, after each column is divided by its length scale:

    rbf      exp(-r²)
    laplace  exp(-r)          Matérn with ν = 1/2
    matern   (1 + r) exp(-r)  Matérn with ν = 3/2
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assay.storage import stored

CHUNK_CELLS = 200_000  # small enough to stay in the processor's cache


def squared_distances(
    x: np.ndarray, centres: np.ndarray, squared_norms: np.ndarray | None = None
) -> np.ndarray:
    """|a - b|² = |a|² + |b|² - 2 a·b, worked out in place."""
    if squared_norms is None:
        squared_norms = _squared_norms(centres)
    squares = x @ centres.T
    squares *= -2
    squares += _squared_norms(x)[:, None]
    squares += squared_norms
    return np.maximum(squares, 0, out=squares)


def _squared_norms(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def kernel_values(squares: np.ndarray, kernel: str) -> np.ndarray:
    """Overwrites the squared distances."""
    if kernel == "rbf":
        return np.exp(np.negative(squares, out=squares), out=squares)
    r = np.sqrt(squares, out=squares)
    values = np.exp(-r)
    if kernel == "matern":
        r += 1
        values *= r
    return values


@stored("KernelSum")
@dataclass(frozen=True)
class KernelSum:
    """f(x) = Σ weights[i] k(x, centres[i]) + bias"""

    kernel: str
    inverse_scales: np.ndarray
    centres: np.ndarray  # already scaled
    weights: np.ndarray
    bias: np.ndarray

    @cached_property
    def _centres(self) -> np.ndarray:
        """They may be stored in 16 bits, which is too few to calculate in."""
        return self.centres.astype(float) if self.centres.dtype == np.float16 else self.centres

    @cached_property
    def _centre_norms(self) -> np.ndarray:
        return _squared_norms(self._centres)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        count = len(x) * len(self.centres) // CHUNK_CELLS + 1
        sums = []
        for chunk in np.array_split(x * self.inverse_scales, count):
            squares = squared_distances(chunk, self._centres, self._centre_norms)
            sums.append(kernel_values(squares, self.kernel) @ self.weights)
        return np.vstack(sums) + self.bias
