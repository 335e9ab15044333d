"""A multilayer perceptron, stopped early, with its weights averaged over the last epochs."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from assay.learning.families.early_stopping import EarlyStopping
from assay.learning.families.family import (
    Family,
    FitData,
    FitResult,
    Hyperparameters,
    settings_of,
)
from assay.learning.shape import TableShape
from assay.storage import stored
from assay.tables.sampling import thinned

# A round is a number of steps, so that a large table is checked as often as a small one.
MAX_STEPS_PER_ROUND, MAX_EPOCHS_PER_ROUND = 40, 3
RECENCY = 4  # a round's weight in the average grows with this power of its number


@stored("Network")
@dataclass(frozen=True)
class Network:
    weights: list[np.ndarray]
    biases: list[np.ndarray]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        for weights, bias in zip(self.weights[:-1], self.biases, strict=False):
            x = np.maximum(x @ weights + bias, 0)
        return x @ self.weights[-1] + self.biases[-1]


def fit_mlp(data: FitData, settings: Hyperparameters) -> FitResult:
    random = np.random.RandomState(data.seed)
    rounds = settings.pop("rounds")
    options = {
        "hidden_layer_sizes": [settings.pop("width")] * settings.pop("depth"),
        "learning_rate_init": settings.pop("learning_rate"),
        "shuffle": False,
        "random_state": random,
        **settings,
    }
    options["batch_size"] = min(options["batch_size"], len(data.y))
    model, y, fit_options = data.task.pick(classifier=_classifier, regressor=_regressor)(data)
    model.set_params(**options)

    rows_per_round = options["batch_size"] * _steps_per_round(len(y), options["batch_size"])
    stopping = EarlyStopping(data, patience=4, share=0.25)
    queue = np.zeros(0, int)
    average: list[np.ndarray] = []
    for round_ in range(1, (data.rounds or rounds) + 1):
        while len(queue) < rows_per_round:
            queue = np.concatenate([queue, random.permutation(len(y))])
        rows, queue = queue[:rows_per_round], queue[rows_per_round:]
        weights = None if data.weights is None else data.weights[rows]
        model.partial_fit(data.x[rows], y[rows], sample_weight=weights, **fit_options)
        average = _averaged(average, [*model.coefs_, *model.intercepts_], round_)
        layers = len(model.coefs_)
        network = Network(weights=average[:layers], biases=average[layers:])
        if stopping.record(round_, *_losses(data, network)):
            best = network
        if stopping.should_stop(round_):
            break
    # Doubles, so that a row scores the same alone and in a batch.
    exact = Network(
        weights=[array.astype(float) for array in best.weights],
        biases=[array.astype(float) for array in best.biases],
    )
    return FitResult(exact, rounds=stopping.best_round, history=stopping.history)


def _classifier(data: FitData) -> tuple[Any, np.ndarray, dict[str, Any]]:
    return MLPClassifier(), data.y, {"classes": np.arange(data.task.classes)}


def _regressor(data: FitData) -> tuple[Any, np.ndarray, dict[str, Any]]:
    return MLPRegressor(), data.y.astype(np.float32), {}


def _steps_per_round(rows: int, batch_size: int) -> int:
    return min(MAX_STEPS_PER_ROUND, MAX_EPOCHS_PER_ROUND * ceil(rows / batch_size))


def _averaged(average: list[np.ndarray], latest: list[np.ndarray], round_: int) -> list[np.ndarray]:
    """Averaging steadies the weights as a falling learning rate would, at every round."""
    pace = (RECENCY + 1) / (round_ + RECENCY)
    return [old + pace * (new - old) for old, new in zip(average or latest, latest, strict=True)]


def _losses(data: FitData, network: Network) -> tuple[float, float | None]:
    """The loss on a sample of the training rows and on the validation rows, if there are any."""
    if data.valid_x is None or data.valid_y is None:
        return 0, None

    def loss(x: np.ndarray, y: np.ndarray, most: int) -> float:
        return data.task.raw_loss(thinned(y, most), network(thinned(x, most)))

    return loss(data.x, data.y, most=600), loss(data.valid_x, data.valid_y, most=4000)


def _cost(shape: TableShape, settings: Hyperparameters) -> float:
    width, batch = settings["width"], settings["batch_size"]
    weights = width * (shape.width + width * (settings["depth"] - 1) + shape.task.outputs)
    steps = settings["rounds"] * _steps_per_round(shape.rows, batch)
    return steps * (1.8e-4 + weights * (6e-9 + batch * 1.5e-10))


MLP = Family(
    fit_mlp,
    _cost,
    complexity=7,
    defaults={
        "width": 96,
        "depth": 2,
        "rounds": 60,
        "learning_rate": 0.004,
        "alpha": 0.01,
        "batch_size": 128,
    },
    # The stored network always has ReLU units.
    more_settings=lambda: settings_of(MLPClassifier, MLPRegressor)() - {"activation"},
    capacity=("width", [2, 8, 32, 128]),
    rounds_setting="rounds",
)
