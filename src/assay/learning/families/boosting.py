"""Gradient boosting with LightGBM."""

from dataclasses import dataclass
from functools import cache, cached_property
from math import log2
from typing import Any

import lightgbm
import numpy as np
from lightgbm.basic import _ConfigAliases

from assay.learning.families.early_stopping import EarlyStopping
from assay.learning.families.family import Family, FitData, FitResult, Hyperparameters
from assay.learning.shape import TableShape
from assay.storage import stored
from assay.tasks.base import Task

MAX_ROUNDS, ROUNDS_WITHOUT_STOPPING = 5000, 200
ROUNDS_BETWEEN_CHECKS = 5
ROUNDS_BETWEEN_RISES = 25
MAX_LEARNING_RATE = 0.3


@stored("Booster")
@dataclass(frozen=True)
class Booster:
    """LightGBM's own text format, as bytes."""

    text: np.ndarray

    @classmethod
    def of(cls, booster: lightgbm.Booster, rounds: int | None = None) -> "Booster":
        return cls(np.frombuffer(booster.model_to_string(rounds).encode(), np.uint8))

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


def lightgbm_basics(task: Task) -> Hyperparameters:
    return {
        "objective": task.objective,
        "num_class": task.outputs,
        # One thread for each fit keeps results the same on any number of workers.
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
    }


def fit_lightgbm(data: FitData, settings: Hyperparameters) -> FitResult:
    ramp = settings.pop("ramp")
    # A user's spelling comes after the default's, so it wins.
    given = {_main_names()[name]: value for name, value in settings.items()}
    given_rounds = given.pop("num_iterations", None)
    params = lightgbm_basics(data.task) | {"seed": data.seed} | given
    rows = lightgbm.Dataset(
        data.x, data.y, weight=data.weights, categorical_feature=data.categorical, params=params
    )
    booster = lightgbm.Booster(params, rows)
    stops_early = data.valid_x is not None
    if stops_early:
        booster.add_valid(rows.create_valid(data.valid_x, data.valid_y, params=params), "valid")
    rounds = data.rounds or given_rounds or (MAX_ROUNDS if stops_early else ROUNDS_WITHOUT_STOPPING)
    rate = params["learning_rate"]
    # The lower the rate, the more rounds a real gain takes to show.
    stopping = EarlyStopping(data, patience=1.2 / rate, share=0.1)
    for round_ in range(1, rounds + 1):
        booster.update()
        if ramp and round_ % ROUNDS_BETWEEN_RISES == 0:
            # A noisy table stops early, at a low rate. A clean one speeds up to finish in time.
            raised = min(rate * (1 + round_ / ramp), MAX_LEARNING_RATE)
            booster.reset_parameter({"learning_rate": raised})
        if round_ % ROUNDS_BETWEEN_CHECKS == 0 or round_ == rounds:
            training, validation = _losses(booster) if stops_early else (0, None)
            stopping.record(round_, training, validation)
            if stopping.should_stop(round_):
                break
    scorer = Booster.of(booster, stopping.best_round)
    return FitResult(scorer, rounds=stopping.best_round, history=stopping.history)


def _losses(booster: lightgbm.Booster) -> tuple[float, float]:
    return _as_loss(booster.eval_train()[0]), _as_loss(booster.eval_valid()[0])


def _as_loss(result: tuple) -> float:
    """The metrics that LightGBM maximises, such as AUC, are at most 1."""
    _dataset, _metric, value, higher_is_better, *_ = result
    return 1 - value if higher_is_better else value


def round_cost(shape: TableShape, settings: Hyperparameters) -> float:
    """The seconds of one round: a pass over the rows for each level, and a search in each leaf."""
    possible_leaves = shape.rows / settings.get("min_data_in_leaf", 20) / 1.3 + 2
    leaves = min(settings.get("num_leaves", 31), possible_leaves)
    columns = (shape.columns + settings.get("pairs", 0)) * settings.get("feature_fraction", 1)
    bins = min(settings.get("max_bin", 255), shape.rows / 3)
    if settings.get("extra_trees"):
        bins *= 0.4
    gradient = shape.task.pick(classifier=1.3e-8, regressor=0.0)
    per_row = log2(leaves) * (3.6e-9 + 5.9e-10 * columns) + gradient
    per_leaf = 4.3e-6 + 9e-10 * columns * bins
    return shape.task.outputs * (2.4e-5 + shape.rows * per_row + leaves * per_leaf)


def _cost(shape: TableShape, settings: Hyperparameters) -> float:
    # Early stopping comes sooner for labels, which say less than measurements do.
    usual_rounds = shape.task.pick(classifier=8, regressor=40) / settings.get("learning_rate", 0.1)
    rounds = settings.get("num_iterations", usual_rounds)
    binning = 2e-7 * shape.rows * shape.columns
    return 0.005 + binning + rounds * round_cost(shape, settings)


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
