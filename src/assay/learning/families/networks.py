"""A multilayer perceptron, stopped early, with its weights averaged over the last epochs."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from assay.learning.families.family import Family, Settings, settings_of
from assay.learning.problem import Learned, Lesson, Scorer, Shape, Stopper
from assay.storage import stored

# One round is this many steps, whatever the table's size.
STEPS_IN_A_ROUND = 40


@stored
@dataclass(frozen=True)
class Network:
    weights: list[np.ndarray]
    biases: list[np.ndarray]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        for weights, bias in zip(self.weights[:-1], self.biases, strict=False):
            x = np.maximum(x @ weights + bias, 0)
        return x @ self.weights[-1] + self.biases[-1]


def fit_mlp(lesson: Lesson, settings: Settings) -> Learned:
    width, depth, most, rate = map(settings.pop, ("width", "depth", "rounds", "learning_rate"))
    random = np.random.RandomState(lesson.seed)
    own = {"hidden_layer_sizes": [width] * depth, "learning_rate_init": rate, "shuffle": False}
    own |= {"random_state": random} | settings
    own["batch_size"] = min(own["batch_size"], len(lesson.y))
    model = (MLPClassifier if lesson.classes else MLPRegressor)(**own)
    classes = {"classes": np.arange(lesson.classes)} if lesson.classes else {}
    y = lesson.y if lesson.classes else lesson.y.astype(np.float32)
    size = own["batch_size"] * min(STEPS_IN_A_ROUND, 3 * ceil(len(y) / own["batch_size"]))
    stopper, queue = Stopper(lesson, lambda best: 4 + 0.25 * best), np.zeros(0, int)
    average: list[np.ndarray] = []
    for round_ in range(1, (lesson.rounds or most) + 1):
        while len(queue) < size:
            queue = np.concatenate([queue, random.permutation(len(y))])
        rows, queue = queue[:size], queue[size:]
        weights = None if lesson.weights is None else lesson.weights[rows]
        model.partial_fit(lesson.x[rows], y[rows], sample_weight=weights, **classes)
        # Averaging steadies the weights as a falling learning rate would, at every round.
        latest, pace = [*model.coefs_, *model.intercepts_], min(1, 5 / (round_ + 4))
        average = [
            old + pace * (new - old) for old, new in zip(average or latest, latest, strict=True)
        ]
        network = Network(average[: len(model.coefs_)], average[len(model.coefs_) :])
        if stopper.record(round_, *losses(lesson, network)):
            best = network
        if stopper.should_stop(round_):
            break
    # Doubles, so that a row scores the same alone and in a batch.
    exact = Network(*([a.astype(float) for a in arrays] for arrays in (best.weights, best.biases)))
    return Learned(exact, rounds=stopper.best_round, history=stopper.history)


def losses(lesson: Lesson, scorer: Scorer) -> tuple[float, float | None]:
    """The loss on a sample of the training rows and on the held rows, if there are any."""
    if lesson.held_x is None or lesson.held_y is None:
        return 0, None
    some, held = (
        slice(None, None, len(y) // n + 1) for y, n in [(lesson.y, 600), (lesson.held_y, 4000)]
    )
    return (
        lesson.loss(scorer(lesson.x[some]), lesson.y[some]),
        lesson.loss(scorer(lesson.held_x[held]), lesson.held_y[held]),
    )


def _cost(shape: Shape, settings: Settings) -> float:
    width, batch = settings["width"], settings["batch_size"]
    weights = width * (shape.width + width * (settings["depth"] - 1) + shape.outputs)
    steps = settings["rounds"] * min(STEPS_IN_A_ROUND, 3 * ceil(shape.rows / batch))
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
