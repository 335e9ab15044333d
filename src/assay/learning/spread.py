"""How far off an estimate typically is, learned from out-of-fold errors and the features."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import lightgbm
import numpy as np
import pandas as pd
from scipy.special import chdtrc

from assay.compute.threads import on_all_cores
from assay.learning.families.boosting import Booster, lightgbm_basics
from assay.learning.training_data import TrainingData
from assay.storage import stored
from assay.tables.sampling import thinned
from assay.tables.splitting.units import folds_by_unit
from assay.tasks import Regression

ROWS_PER_BAND, MAX_BANDS = 250, 12
MIN_ROWS, MAX_ROWS, MAX_COLUMNS = 100, 12_000, 12
FOLDS, ROUNDS = 4, 70
SIGNIFICANCE = 0.1
# Of an error to the usual one. A wild label must not widen the range of every part like it.
RATIO_BOUNDS = (0.02, 12)
BOOSTER = {
    **lightgbm_basics(Regression([])),
    "objective": "gamma",
    "learning_rate": 0.1,
    "num_leaves": 3,
    "min_data_in_leaf": 20,
    "lambda_l2": 5,
    "max_bin": 63,
}


@stored("RelativeSpread")
@dataclass(frozen=True)
class RelativeSpread:
    """A row's typical error, as a multiple of that of other rows with the same estimate."""

    columns: np.ndarray
    booster: Booster

    def __call__(self, x: np.ndarray, estimates: np.ndarray) -> np.ndarray:
        if not len(x):
            return np.ones(0)
        return np.exp(self.booster(_inputs(x, estimates, self.columns))[:, 0])


@stored("Ranges")
@dataclass(frozen=True)
class ErrorSpread:
    """The mean absolute error at some estimates, between which it is interpolated."""

    at: np.ndarray
    typical: np.ndarray
    relative: RelativeSpread | None = None

    def __call__(self, x: np.ndarray, estimates: np.ndarray) -> np.ndarray:
        by_estimate = np.interp(estimates, self.at, self.typical)
        return by_estimate * self.relative(x, estimates) if self.relative else by_estimate


class FittedSpread(NamedTuple):
    spread: ErrorSpread
    held_out: np.ndarray  # each validated row's, from a fit that has not seen its error


def fit_spread(data: TrainingData, estimates: np.ndarray) -> FittedSpread:
    """`estimates` are out-of-fold. The features are used only where that pays across folds."""
    rows, columns = data.validated, data.shape.of("overview").columns
    x, y, units = data.x[rows, :columns], data.y[rows], data.units[rows]
    errors = np.abs(y - estimates)
    count = np.clip(len(y) // ROWS_PER_BAND, 1, MAX_BANDS)
    bands = np.array_split(np.argsort(estimates), count)
    spread = ErrorSpread(
        at=np.array([np.median(estimates[band]) for band in bands]),
        typical=np.array([errors[band].mean() for band in bands]) + 1e-300,
    )
    by_estimate = spread(x, estimates)
    fold = folds_by_unit(units, FOLDS)
    if len(y) < MIN_ROWS or fold.max() + 1 < FOLDS:
        return FittedSpread(spread, by_estimate)

    ratios = (errors / by_estimate).clip(*RATIO_BOUNDS)
    learner = _Learner(x, estimates, ratios, is_category=data.levels[:columns] > 0)
    if (relative := learner.fit(np.arange(len(y)))) is None:
        return FittedSpread(spread, by_estimate)
    held_out = [np.flatnonzero(fold == number) for number in range(FOLDS)]
    multiples = np.empty(len(y))
    multiples[np.concatenate(held_out)] = np.concatenate(
        on_all_cores(_Learner.score_held_out, learner, held_out)
    )
    # The negative log likelihood of a gamma distribution, but for constants.
    if np.mean(np.log(multiples) + ratios / multiples) >= ratios.mean():
        return FittedSpread(spread, by_estimate)
    return FittedSpread(replace(spread, relative=relative), by_estimate * multiples)


@dataclass(frozen=True)
class _Learner:
    x: np.ndarray
    estimates: np.ndarray
    ratios: np.ndarray
    is_category: np.ndarray

    def fit(self, rows: np.ndarray) -> RelativeSpread | None:
        """Among many idle columns a booster must stop early, and so leaves wide ranges too narrow.
        Hence it gets only those that bear on the errors.
        """
        rows = thinned(rows, MAX_ROWS)
        x, ratios = self.x[rows], self.ratios[rows]
        p_values = _p_values(x, ratios, self.is_category)
        columns = np.argsort(p_values, kind="stable")[:MAX_COLUMNS]
        columns = columns[p_values[columns] < SIGNIFICANCE / x.shape[1]]
        if not len(columns):
            return None
        categorical = np.flatnonzero(self.is_category[columns]).tolist()
        inputs = _inputs(x, self.estimates[rows], columns)
        data = lightgbm.Dataset(inputs, ratios, categorical_feature=categorical)
        return RelativeSpread(columns, Booster.of(lightgbm.train(BOOSTER, data, ROUNDS)))

    def score_held_out(self, rows: np.ndarray) -> np.ndarray:
        relative = self.fit(np.setdiff1d(np.arange(len(self.x)), rows))
        return relative(self.x[rows], self.estimates[rows]) if relative else np.ones(len(rows))


def _p_values(x: np.ndarray, ratios: np.ndarray, is_category: np.ndarray) -> np.ndarray:
    """For each column, of an analysis of variance over its levels or its fifths."""
    centred, p_values = ratios - ratios.mean(), []
    for values, has_levels in zip(x.T, is_category, strict=True):
        if not has_levels:
            fifths = np.sort(values)[len(values) * np.arange(1, 5) // 5]
            values = np.where(np.isnan(values), -1, np.searchsorted(fifths, values))
        cells = pd.factorize(values, use_na_sentinel=False)[0]
        between = np.sum(np.bincount(cells, centred) ** 2 / np.bincount(cells))
        p_values.append(chdtrc(max(cells.max(), 1), between / max(centred.var(), 1e-300)))
    return np.array(p_values)


def _inputs(x: np.ndarray, estimates: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.column_stack([x[:, columns], estimates])
