"""A quick model's error on the folds, with one kind of history or another."""

import lightgbm
import numpy as np

from assay.compute.threads import on_all_cores
from assay.learning.encoding import Scaler
from assay.learning.history.sample import LogSample
from assay.signals.history import HistoryFeatures, Term
from assay.tables.splitting.subsets import Fold

PENALTY_PER_COLUMN = 0.3
ROUNDS = 50
BOOSTER = {
    "num_leaves": 12,
    "learning_rate": 0.2,
    "feature_fraction": 0.4,
    "extra_trees": True,
    "max_bin": 31,
    "num_threads": 1,
    "force_col_wise": True,
    "verbose": -1,
}


def errors_with(sample: LogSample, terms: list[Term], *, with_trees: bool) -> np.ndarray:
    """The squared error of each row that validates. Trees are averaged with the linear model."""
    x = sample.log.values
    if terms:
        names = [str(index) for index in range(x.shape[1])]
        x = np.hstack([x, HistoryFeatures(None, columns=names, terms=terms)(sample.log)])
    x = np.where(np.isfinite(x), x, np.nan)

    def errors(x: np.ndarray, fold: Fold) -> np.ndarray:
        targets = sample.targets[fold.train]
        scaler = Scaler.fit(x[fold.train], "robust")
        learned, held = (scaler(x[rows])[0] for rows in fold)
        mean, penalty = targets.mean(axis=0), PENALTY_PER_COLUMN * x.shape[1] * np.eye(x.shape[1])
        weights = np.linalg.solve(learned.T @ learned + penalty, learned.T @ (targets - mean))
        estimates = held @ weights + mean
        if with_trees:
            boosters = (
                lightgbm.train(BOOSTER, lightgbm.Dataset(learned, y), ROUNDS) for y in targets.T
            )
            boosted = np.column_stack([each.predict(held, num_threads=1) for each in boosters])
            estimates = (estimates + boosted) / 2
        return np.sum((estimates - sample.targets[fold.valid]) ** 2, axis=1)

    return np.concatenate(on_all_cores(errors, x, sample.folds))
