"""The `torch` family: many MLPs that share their weights (TabM), over piecewise-linear embeddings.

PyTorch only trains it. The fitted network is scored with NumPy, on any machine.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from assay.learning.families.family import Family, Settings
from assay.learning.problem import Learned, Lesson, Shape
from assay.storage import stored

Array = Any  # a NumPy array or a PyTorch tensor: `forward` is written once for both


def forward(x: Array, weights: dict[str, Array]) -> Array:
    """Each member's output, shaped (members, rows, outputs)."""
    pieces = ((x[:, :, None] - weights["starts"]) * weights["slopes"]).clip(0, 1)
    embedded = (pieces.swapaxes(0, 1) @ weights["pieces"]).swapaxes(0, 1)
    hidden = (embedded + x[:, :, None] * weights["straight"]).reshape(len(x), -1) * weights[
        "adapters"
    ]
    for layer in range(sum(name.startswith("layer") for name in weights)):
        hidden = (hidden @ weights[f"layer{layer}"] + weights[f"bias{layer}"]).clip(min=0)
        if f"dropout{layer}" in weights:
            hidden = hidden * weights[f"dropout{layer}"]
    return hidden @ weights["heads"] + weights["head_bias"]


@stored
@dataclass(frozen=True)
class SharedEnsemble:
    weights: dict[str, np.ndarray]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        pieces = np.array_split(x.astype(float), len(x) // 256 + 1)
        return np.vstack([forward(piece, self.weights).mean(axis=0) for piece in pieces])


def fit_tabm(lesson: Lesson, settings: Settings) -> Learned:
    from assay.learning.families.tabm_training import train

    return train(lesson, settings)


def _cost(shape: Shape, settings: Settings) -> float:
    width, batch = settings["width"], min(settings["batch_size"], shape.rows)
    weights = width * (shape.width * settings["embedding"] + width * (settings["depth"] - 1))
    steps = min(settings["epochs"], 25 if shape.classes else 60) * (shape.rows / batch + 1)
    return steps * (1e-3 + settings["members"] * batch * weights * 1.2e-10)


TORCH = Family(
    fit_tabm,
    _cost,
    complexity=8,
    defaults={
        "members": 8,
        "width": 96,
        "depth": 2,
        "embedding": 6,
        "pieces": 24,
        "dropout": 0.1,
        "learning_rate": 0.005,
        "weight_decay": 0.01,
        "batch_size": 128,
        "epochs": 100,
        "patience": 8,
        "device": "auto",
    },
    capacity=("width", [4, 16, 64, 128]),
)
