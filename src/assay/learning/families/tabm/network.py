"""The network's arithmetic. PyTorch only trains it: NumPy scores it, on any machine."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from assay.storage import stored

Array = Any  # a NumPy array or a PyTorch tensor: `forward` is written once for both


CHUNK_ROWS = 256


def forward(x: Array, weights: dict[str, Array]) -> Array:
    """Each member's output, shaped (members, rows, outputs)."""
    # Each number becomes how far it has got through each of its quantile bands.
    pieces = ((x[:, :, None] - weights["starts"]) * weights["slopes"]).clip(0, 1)
    embedded = (pieces.swapaxes(0, 1) @ weights["pieces"]).swapaxes(0, 1)
    embedded = embedded + x[:, :, None] * weights["straight"]
    # The members differ only in their adapters and their heads.
    hidden = embedded.reshape(len(x), -1) * weights["adapters"]
    for layer in range(sum(name.startswith("layer") for name in weights)):
        hidden = (hidden @ weights[f"layer{layer}"] + weights[f"bias{layer}"]).clip(min=0)
        if f"dropout{layer}" in weights:
            hidden = hidden * weights[f"dropout{layer}"]
    return hidden @ weights["heads"] + weights["head_bias"]


@stored("SharedEnsemble")
@dataclass(frozen=True)
class SharedEnsemble:
    weights: dict[str, np.ndarray]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        pieces = np.array_split(x.astype(float), len(x) // CHUNK_ROWS + 1)
        return np.vstack([forward(piece, self.weights).mean(axis=0) for piece in pieces])
