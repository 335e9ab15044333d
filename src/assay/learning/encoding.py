"""From the schema's matrix to what a family learns from. Fitted on one fold's learning rows."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

from assay.learning.pairs import pair_values
from assay.storage import stored
from assay.tables.sampling import thinned
from assay.tables.splitting.units import folds_by_unit
from assay.tables.typing.numbers import LARGEST

Scaling = Literal["keep_gaps", "none", "standard", "robust"]
Categories = Literal["native", "one_hot", "target"]

MAX_ONE_HOT, MAX_NATIVE = 24, 48
MAX_TARGET_OUTPUTS = 8
TARGET_PRIOR_ROWS = 10
SAMPLE_ROWS = 20_000
# Scaling so many columns from all rows would take as long as fitting a model to them.
MANY_COLUMNS, SAMPLE_ROWS_OF_MANY_COLUMNS = 1000, 400
CHUNK_ROWS = 10_000
INNER_FOLDS = 5
MARKED_BELOW = 0.98  # a column that is filled less often gets a flag for its gaps
MAX_DEVIATIONS = 30
NEGLIGIBLE_COMPONENT = 1e-5  # of the first; smaller ones are the rounding of 32-bit numbers
GAP_SLOT = -2  # the last but one: the last is that of an unseen level, whose code is -1


@stored("Scaler")
@dataclass(frozen=True)
class Scaler:
    """Fills gaps with medians and marks them, then scales. `robust` also tames long tails."""

    scaling: Scaling
    median: np.ndarray
    marked: np.ndarray
    spread: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, scaling: Scaling) -> Self:
        filled = (~np.isnan(values)).sum(axis=0)
        # Gaps sort last. This is far quicker than `nanquantile` on a wide table.
        ranks = np.array([[0.1], [0.5], [0.9]]) * (filled - 1).clip(min=0)
        quantiles = np.take_along_axis(np.sort(values, axis=0), ranks.round().astype(int), axis=0)
        low, median, high = np.nan_to_num(quantiles)
        whole = np.where(np.isnan(values), median, values)
        spread = np.where(high > low, (high - low) / 2, _deviation(whole))
        if scaling == "robust":
            whole = np.arcsinh((whole - median) / spread)
        marked = np.flatnonzero((filled < MARKED_BELOW * len(values)) & (filled > 0))
        return cls(scaling, median, marked, spread, whole.mean(axis=0), _deviation(whole))

    def __call__(self, values: np.ndarray) -> list[np.ndarray]:
        if self.scaling == "keep_gaps":
            return [values]
        gaps = np.isnan(values)
        values = np.where(gaps, self.median, values)
        if self.scaling == "robust":
            values = np.arcsinh((values - self.median) / self.spread)
        if self.scaling != "none":
            values = ((values - self.mean) / self.deviation).clip(-MAX_DEVIATIONS, MAX_DEVIATIONS)
        return [values, gaps[:, self.marked]]


def _deviation(values: np.ndarray) -> np.ndarray:
    deviation = values.std(axis=0)
    return np.where(deviation > 1e-12 * np.abs(values.mean(axis=0)), deviation, 1)


@stored("Encoder")
@dataclass(frozen=True)
class Encoder:
    """Gives native category codes, target means, numbers with their pairs, and one-hot flags."""

    native: np.ndarray
    target_means: dict[int, np.ndarray]
    numeric: np.ndarray
    pairs: np.ndarray
    scaler: Scaler
    hot_columns: np.ndarray
    hot_levels: np.ndarray
    rotation: np.ndarray | None = None  # from the scaled numbers to their principal components

    def __call__(self, x: np.ndarray) -> np.ndarray:
        if len(x) > CHUNK_ROWS:
            encoded = np.empty((len(x), self(x[:1]).shape[1]), np.float32)
            for start in range(0, len(x), CHUNK_ROWS):
                encoded[start : start + CHUNK_ROWS] = self(x[start : start + CHUNK_ROWS])
            return encoded
        blocks = [x[:, self.native]]
        blocks += [means[_slots(x[:, index])] for index, means in self.target_means.items()]
        numbers, *gap_flags = self.scaler(_numbers(x, self.numeric, self.pairs))
        blocks += [numbers if self.rotation is None else numbers @ self.rotation, *gap_flags]
        if len(self.hot_columns):
            flagged = x[:, self.hot_columns]
            blocks.append(np.where(np.isnan(flagged), GAP_SLOT, flagged) == self.hot_levels)
        return np.concatenate(blocks, axis=1, dtype=np.float32)


def _numbers(x: np.ndarray, numeric: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    values = x[:, numeric]
    if len(pairs):
        values = np.concatenate([values, pair_values(x, pairs)], axis=1)
    values[np.abs(values) > LARGEST] = np.nan
    return values


def _slots(codes: np.ndarray) -> np.ndarray:
    """Indices into a table of levels whose last two rows are for a gap and an unseen level."""
    return np.where(np.isnan(codes), GAP_SLOT, codes).astype(int)


def fit_encoder(
    x: np.ndarray,
    targets: np.ndarray,
    levels: np.ndarray,
    units: np.ndarray,
    *,
    scaling: Scaling,
    categories: Categories,
    numeric: np.ndarray,
    pairs: np.ndarray,
    components: int | None = None,
) -> tuple[Encoder, np.ndarray]:
    """The encoder and the encoded rows. No row's target mean includes its own unit's targets."""
    most = {"native": MAX_NATIVE, "one_hot": MAX_ONE_HOT, "target": 2}[categories]
    few = np.flatnonzero((levels > 0) & (levels <= most))
    many = np.flatnonzero(levels > most)
    none = np.zeros(0, int)
    native, flagged = (few, none) if categories == "native" else (none, few)
    hot = [(index, level) for index in flagged for level in np.unique(_slots(x[:, index]))]
    most_rows = SAMPLE_ROWS if len(numeric) < MANY_COLUMNS else SAMPLE_ROWS_OF_MANY_COLUMNS
    sample = x[:1] if scaling == "keep_gaps" else thinned(x, most_rows)
    sample = _numbers(sample, numeric, pairs).astype(float, copy=False)
    scaler = Scaler.fit(sample, scaling)
    rotation = _principal_axes(scaler(sample)[0], components) if components else None
    hot_columns, hot_levels = np.array(hot, int).reshape(-1, 2).T
    encoder = Encoder(native, {}, numeric, pairs, scaler, hot_columns, hot_levels, rotation)
    if not len(many):
        return encoder, encoder(x)

    varied = np.argsort(-targets.var(axis=0), kind="stable")[:MAX_TARGET_OUTPUTS]
    if targets.shape[1] == 2:
        varied = varied[:1]  # one column is 1 minus the other
    targets = targets[:, varied]
    targets = (targets - targets.mean(axis=0)) / _deviation(targets)
    means = {int(index): _means(x[:, index], targets, levels[index]) for index in many}
    encoder = replace(encoder, target_means=means)
    encoded = encoder(x)
    inner_fold = folds_by_unit(units, INNER_FOLDS)
    for number, index in enumerate(many):
        start = len(native) + number * targets.shape[1]
        for fold in range(INNER_FOLDS):
            held = inner_fold == fold
            from_others = _means(x[~held, index], targets[~held], levels[index])
            encoded[held, start : start + targets.shape[1]] = from_others[_slots(x[held, index])]
    return encoder, encoded


def _principal_axes(scaled: np.ndarray, most: int) -> np.ndarray:
    """Each gives a component of variance 1, since the small ones of a spectrum matter as much."""
    centred = scaled - scaled.mean(axis=0)
    _, sizes, axes = randomized_svd(centred, min(most, *centred.shape), random_state=0)
    is_real = sizes > NEGLIGIBLE_COMPONENT * sizes[0]
    return axes[is_real].T / sizes[is_real] * np.sqrt(len(centred))


def _means(codes: np.ndarray, targets: np.ndarray, levels: int) -> np.ndarray:
    slots = _slots(codes) % (levels + 2)
    sums = np.column_stack([np.bincount(slots, target, levels + 2) for target in targets.T])
    rows = np.bincount(slots, minlength=levels + 2)[:, None]
    return (sums / (rows + TARGET_PRIOR_ROWS)).astype(np.float32)
