"""Gradient boosting: LightGBM, and scikit-learn's histogram booster."""

from dataclasses import dataclass
from functools import cache, cached_property
from math import log2
from typing import Any

import lightgbm
import numpy as np
from lightgbm.basic import _ConfigAliases
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from assay.learning.families.family import Family, Settings, settings_of
from assay.learning.families.forests import Trees
from assay.learning.pairs import booster_basics
from assay.learning.problem import Learned, Lesson, Shape, Stopper
from assay.storage import stored

ROUNDS_WITHOUT_STOPPING = 200
ROUNDS_BETWEEN_CHECKS, ROUNDS_BETWEEN_RISES = 5, 25
TOP_RATE = 0.3


@stored
@dataclass(frozen=True)
class Booster:
    """LightGBM's own text format, as bytes."""

    text: np.ndarray

    @cached_property
    def _booster(self) -> lightgbm.Booster:
        return lightgbm.Booster(model_str=self.text.tobytes().decode())

    def __call__(self, x: np.ndarray) -> np.ndarray:
        raw = self._booster.predict(x, raw_score=True, num_threads=1)
        return np.reshape(raw, (len(x), -1))

    def __getstate__(self) -> dict[str, Any]:
        return {"text": self.text}


@cache
def _main_names() -> dict[str, str]:
    aliases = _ConfigAliases._get_all_param_aliases()
    return {alias: name for name, spellings in aliases.items() for alias in spellings}


def fit_lightgbm(lesson: Lesson, settings: Settings) -> Learned:
    ramp = settings.pop("ramp")
    # A user's spelling comes after the default's, so it wins.
    given = {_main_names()[name]: value for name, value in settings.items()}
    most = given.pop("num_iterations", None)
    given = booster_basics(lesson.classes) | {"seed": lesson.seed} | given
    rows = lightgbm.Dataset(
        lesson.x,
        lesson.y,
        weight=lesson.weights,
        categorical_feature=lesson.categorical,
        params=given,
    )
    booster = lightgbm.Booster(given, rows)
    stops_early = lesson.held_x is not None
    if stops_early:
        booster.add_valid(rows.create_valid(lesson.held_x, lesson.held_y, params=given), "held")
    rounds = lesson.rounds or most or (5000 if stops_early else ROUNDS_WITHOUT_STOPPING)
    rate = given["learning_rate"]
    stopper = Stopper(lesson, lambda best: 1.2 / rate + 0.1 * best)
    for round_ in range(1, rounds + 1):
        booster.update()
        if ramp and round_ % ROUNDS_BETWEEN_RISES == 0:
            # A noisy table stops early, at a low rate. A clean one speeds up to finish in time.
            booster.reset_parameter({"learning_rate": min(rate * (1 + round_ / ramp), TOP_RATE)})
        if round_ % ROUNDS_BETWEEN_CHECKS == 0 or round_ == rounds:
            training = booster.eval_train()[0][2] if stops_early else 0
            stopper.record(round_, training, booster.eval_valid()[0][2] if stops_early else None)
            if stopper.should_stop(round_):
                break
    text = booster.model_to_string(num_iteration=stopper.best_round)
    scorer = Booster(np.frombuffer(text.encode(), np.uint8))
    return Learned(scorer, rounds=stopper.best_round, history=stopper.history)


def fit_histogram(lesson: Lesson, settings: Settings) -> Learned:
    stops_early = lesson.held_x is not None
    own = {"random_state": lesson.seed, "early_stopping": stops_early, "n_iter_no_change": 20}
    own |= {"max_iter": 1000} if stops_early else {}
    refit = {"max_iter": lesson.rounds} if lesson.rounds else {}
    estimator = HistGradientBoostingClassifier if lesson.classes else HistGradientBoostingRegressor
    held = {"X_val": lesson.held_x, "y_val": lesson.held_y} if stops_early else {}
    model = estimator(**own | settings | refit).fit(lesson.x, lesson.y, lesson.weights, **held)
    losses = np.column_stack([-model.train_score_, -model.validation_score_])[1:]
    rounds = int(losses[:, 1].argmin()) + 1 if stops_early else model.n_iter_
    parts = []
    for predictors in model._predictors[:rounds]:
        for output, predictor in zip(np.eye(len(predictors)), predictors, strict=True):
            nodes = predictor.nodes
            left = np.where(nodes["is_leaf"], -1, nodes["left"].astype(int))
            values = np.outer(nodes["value"], output)
            parts.append(
                (left, nodes["right"], nodes["feature_idx"], nodes["num_threshold"], values)
            )
    history = [[place + 1, *pair] for place, pair in enumerate(losses.tolist())]
    return Learned(Trees.join(parts, model._baseline_prediction[0]), rounds=rounds, history=history)


def round_cost(shape: Shape, settings: Settings) -> float:
    most_leaves = shape.rows / settings.get("min_data_in_leaf", 20) / 1.3 + 2
    leaves = min(settings.get("num_leaves", 31), most_leaves)
    columns = (shape.columns + settings.get("pairs", 0)) * settings.get("feature_fraction", 1)
    bins = min(settings.get("max_bin", 255), shape.rows / 3)
    bins *= 0.4 if settings.get("extra_trees") else 1
    by_row = log2(leaves) * (3.6e-9 + 5.9e-10 * columns) + 1.3e-8 * bool(shape.classes)
    return shape.outputs * (
        2.4e-5 + shape.rows * by_row + leaves * (4.3e-6 + 9e-10 * columns * bins)
    )


def _cost(shape: Shape, settings: Settings) -> float:
    usual = (8 if shape.classes else 40) / settings.get("learning_rate", 0.1)
    rounds = settings.get("num_iterations", usual)
    return 0.005 + 2e-7 * shape.rows * shape.columns + rounds * round_cost(shape, settings)


LIGHTGBM = Family(
    fit_lightgbm,
    _cost,
    complexity=6,
    kind="boosted",
    defaults={
        "learning_rate": 0.05,
        "num_leaves": 31,
        "min_data_in_leaf": 10,
        "feature_fraction": 0.7,
        "lambda_l2": 1.0,
        "min_data_per_group": 20,
        "ramp": None,
    },
    more_settings=lambda: set(_main_names()),
    scaling="keep_gaps",
    categories="native",
    capacity=("num_leaves", [2, 4, 12, 40]),
    rounds_setting="num_iterations",
)
HIST_GRADIENT_BOOSTING = Family(
    fit_histogram,
    lambda shape, settings: 3 * _cost(shape, settings),
    complexity=6,
    kind="boosted",
    more_settings=settings_of(HistGradientBoostingClassifier, HistGradientBoostingRegressor),
    scaling="none",
    capacity=("max_leaf_nodes", [2, 4, 16, 64]),
)
