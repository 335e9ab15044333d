"""A small, quick model that learns rows by heart where it can, scored under different splits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

from assay.challenge.layouts import Layout
from assay.compute.threads import on_all_cores
from assay.learning.encoding import Categories, Encoder, fit_encoder
from assay.learning.screening import few_outputs
from assay.tables.sampling import balanced_sample, thinned
from assay.tables.splitting.assignment import assign_at_random, assign_by_time
from assay.tables.splitting.subsets import Fold, fold_rows
from assay.tables.splitting.units import at_middle_of_unit
from assay.tables.typing.typed_table import TypedTable

MAX_ROWS, MAX_COLUMNS, MAX_OUTPUTS = 3000, 30, 6
TREES, LEAF_ROWS, COLUMNS_TRIED = 16, 2, 10
FOLDS, CROSSED_FOLDS = 4, 3
SCREENING_ROWS, SCREENING_BANDS = 5000, 12
# A sample of a large table is thinned until the rarer outcomes have this share of it.
RARE_SHARE, MAX_THINNING = 0.15, 10


@dataclass(frozen=True)
class Errors:
    by_row: np.ndarray  # squared, as multiples of the targets' variance
    importance: np.ndarray  # of each of the probe's numeric columns

    @property
    def skill(self) -> float:
        return float(1 - self.by_row.mean())


class Probe:
    def __init__(self, table: TypedTable, seed: int) -> None:
        task, features = table.schema.task, table.schema.features
        self.seed, self.classes = seed, task.class_numbers(table.y)
        self.strata = task.strata(table.y)
        self.targets = few_outputs(task.ideal(table.y), MAX_OUTPUTS, seed)
        levels = np.array([len(column.levels) for column in features])
        chosen = _telling_columns(table.x, levels, self.targets)
        self.x, self.levels = table.x[:, chosen], levels[chosen]
        self.names = [features[index].name for index in chosen]
        self.numbers = [name for name, n in zip(self.names, self.levels, strict=True) if not n]
        self.categories = [name for name in self.names if name not in self.numbers]
        self._measured: dict[bytes, Errors] = {}

    def linear_inputs(self) -> np.ndarray:
        """The numbers, tamed, and flags for the categories that have few levels."""
        rows = np.arange(len(self.x))
        usable = np.where(self.levels > SCREENING_BANDS, -1, self.levels)
        return self._encode(rows, rows, usable, "one_hot")[1].astype(float)

    def sample(self, units: np.ndarray) -> np.ndarray:
        """Whole units, since a thinned one has less to be recognised by."""
        if len(units) <= MAX_ROWS:
            return np.arange(len(units))
        rare = 1 - np.bincount(self.classes).max() / len(units)
        size = int(MAX_ROWS * np.clip(RARE_SHARE / rare, 1, MAX_THINNING)) if rare else MAX_ROWS
        # Large units are taken in pieces, so that the sample has many of them.
        piece = pd.Series(units).groupby(units).cumcount().to_numpy() // (size // 100)
        pieces = pd.factorize(units * (piece.max() + 1) + piece)[0]
        turn = np.random.default_rng(self.seed).permutation(pieces.max() + 1)[pieces]
        rows = np.sort(np.argsort(turn, kind="stable")[:size])
        return rows[balanced_sample(self.classes[rows], MAX_ROWS)]

    def errors(self, rows: np.ndarray, layout: Layout) -> Errors:
        key = b"".join(array.tobytes() for array in (rows, *layout) if array is not None)
        if key not in self._measured:
            folds = fold_rows(self._parts(rows, layout, FOLDS), ordered=False)
            self._measured[key] = self._cross_validate(rows, folds, layout.units, self.levels)
        return self._measured[key]

    def crossed_errors(
        self, rows: np.ndarray, layout: Layout, groups: np.ndarray, without: str | None = None
    ) -> Errors:
        """Each row is scored by a model that has seen neither its unit nor its group."""
        first = self._parts(rows, layout, CROSSED_FOLDS)
        second = self._parts(rows, Layout(groups), CROSSED_FOLDS)
        folds = [
            Fold(
                np.flatnonzero((first != i) & (second != j)),
                np.flatnonzero((first == i) & (second == j)),
            )
            for i in range(CROSSED_FOLDS)
            for j in range(CROSSED_FOLDS)
        ]
        levels = np.where(np.array(self.names) == without, -1, self.levels)
        return self._cross_validate(rows, folds, layout.units, levels)

    def _parts(self, rows: np.ndarray, layout: Layout, count: int) -> np.ndarray:
        units, shares = layout.units[rows], [1 / count] * count
        if layout.blocks is not None:
            units = layout.blocks[rows]
        if layout.moments is None:
            return assign_at_random(units, self.strata[rows], shares, self.seed).parts
        # Blocks of time, not earlier against later: both splits must learn from as many rows.
        moments = at_middle_of_unit(np.nan_to_num(layout.moments[rows]), units)
        return assign_by_time(moments, units, shares)[0]

    def _cross_validate(
        self, rows: np.ndarray, folds: list[Fold], units: np.ndarray, levels: np.ndarray
    ) -> Errors:
        def fit(_: None, fold: Fold) -> tuple[np.ndarray, np.ndarray]:
            train, valid = rows[fold.train], rows[fold.valid]
            encoder, x = self._encode(train, units, levels, "target")
            trees = ExtraTreesRegressor(
                TREES,
                min_samples_leaf=LEAF_ROWS,
                max_features=min(1.0, COLUMNS_TRIED / x.shape[1]),
                random_state=self.seed,
            )
            trees.fit(x, self.targets[train].squeeze())
            # The encoder puts the categories' target means before the numbers.
            first = sum(means.shape[1] for means in encoder.target_means.values())
            importance = np.zeros(len(levels))
            importance[encoder.numeric] = trees.feature_importances_[first:][: len(encoder.numeric)]
            return trees.predict(encoder(self.x[valid])).reshape(len(valid), -1), importance

        targets = self.targets[rows]
        usable = [fold for fold in folds if len(fold.train) > 1 and len(fold.valid)]
        means = np.tile(targets.mean(axis=0), (len(rows), 1))
        moves, importance = np.zeros_like(targets), np.zeros(len(levels))
        for fold, (predicted, used) in zip(usable, on_all_cores(fit, None, usable), strict=True):
            means[fold.valid] = targets[fold.train].mean(axis=0)
            moves[fold.valid] = predicted - means[fold.valid]
            importance += used
        # So few trees are too bold. Shrunk, their error says what there is to learn.
        boldness = np.sum(moves * (targets - means)) / max(np.sum(moves**2), 1e-300)
        missed = np.sum((targets - means - np.clip(boldness, 0, 1) * moves) ** 2, axis=1)
        variance = max(np.sum(targets.var(axis=0)), 1e-300)
        return Errors(missed / variance, importance[self.levels == 0])

    def _encode(
        self, rows: np.ndarray, units: np.ndarray, levels: np.ndarray, categories: Categories
    ) -> tuple[Encoder, np.ndarray]:
        """A column with -1 levels is left out."""
        return fit_encoder(
            self.x[rows],
            self.targets[rows],
            levels,
            units[rows],
            scaling="standard",
            categories=categories,
            numeric=np.flatnonzero(levels == 0),
            pairs=np.zeros((0, 3), int),
        )


def _telling_columns(x: np.ndarray, levels: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Those whose bands differ most in the target, in their own order."""
    if x.shape[1] <= MAX_COLUMNS:
        return np.arange(x.shape[1])
    x, targets = thinned(x, SCREENING_ROWS), thinned(targets, SCREENING_ROWS)
    centred = (targets - targets.mean(axis=0)) / max(np.sqrt(targets.var(axis=0).sum()), 1e-300)
    bands = np.where(levels > 0, x + 1, pd.DataFrame(x).rank(pct=True) * SCREENING_BANDS + 1)
    gains = []
    for band in np.nan_to_num(bands).astype(int).T:
        sizes = np.bincount(band)
        squares = sum(np.bincount(band, target) ** 2 for target in centred.T)
        gains.append(np.sum(squares / sizes.clip(1)) - np.count_nonzero(sizes))
    return np.sort(np.argsort(gains)[-MAX_COLUMNS:])
