"""From the schema's matrix to what a family learns from. Fitted on one fold's learning rows."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from assay.learning.pairs import pair_values
from assay.storage import stored
from assay.tables.numbers import LARGEST

Scaling = Literal["keep_gaps", "none", "standard", "robust"]
Categories = Literal["native", "one_hot", "target"]

MOST_ONE_HOT, MOST_NATIVE = 24, 48
MOST_TARGET_OUTPUTS = 8
TARGET_PRIOR_ROWS = 10
SAMPLE_ROWS = 20_000
CHUNK_ROWS = 10_000


@stored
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
    def fit(cls, values: np.ndarray, scaling: Scaling) -> "Scaler":
        ordered, filled = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
        places = (np.array([[0.1], [0.5], [0.9]]) * (filled - 1).clip(0)).round().astype(int)
        low, median, high = np.nan_to_num(np.take_along_axis(ordered, places, axis=0))
        whole = np.where(np.isnan(values), median, values)
        spread = np.where(high > low, (high - low) / 2, _deviation(whole))
        if scaling == "robust":
            whole = np.arcsinh((whole - median) / spread)
        marked = np.flatnonzero((filled < 0.98 * len(values)) & (filled > 0))
        return cls(scaling, median, marked, spread, whole.mean(axis=0), _deviation(whole))

    def __call__(self, values: np.ndarray) -> list[np.ndarray]:
        if self.scaling == "keep_gaps":
            return [values]
        gaps = np.isnan(values)
        values = np.where(gaps, self.median, values)
        if self.scaling == "robust":
            values = np.arcsinh((values - self.median) / self.spread)
        if self.scaling != "none":
            values = ((values - self.mean) / self.deviation).clip(-30, 30)
        return [values, gaps[:, self.marked]]


def _deviation(values: np.ndarray) -> np.ndarray:
    deviation = values.std(axis=0)
    return np.where(deviation > 1e-12 * np.abs(values.mean(axis=0)), deviation, 1)


@stored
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

    def __call__(self, x: np.ndarray) -> np.ndarray:
        if len(x) > CHUNK_ROWS:
            encoded = np.empty((len(x), self(x[:1]).shape[1]), np.float32)
            for start in range(0, len(x), CHUNK_ROWS):
                encoded[start : start + CHUNK_ROWS] = self(x[start : start + CHUNK_ROWS])
            return encoded
        blocks = [x[:, self.native]]
        blocks += [means[_slots(x[:, place])] for place, means in self.target_means.items()]
        blocks += self.scaler(_numbers(x, self.numeric, self.pairs))
        if len(self.hot_columns):
            flagged = x[:, self.hot_columns]
            blocks.append(np.where(np.isnan(flagged), -2, flagged) == self.hot_levels)
        return np.concatenate(blocks, axis=1, dtype=np.float32)


def _numbers(x: np.ndarray, numeric: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    values = x[:, numeric]
    if len(pairs):
        values = np.concatenate([values, pair_values(x, pairs)], axis=1)
    values[np.abs(values) > LARGEST] = np.nan
    return values


def _slots(codes: np.ndarray) -> np.ndarray:
    """Places in a table of levels whose last two rows are for a gap and for an unseen level."""
    return np.where(np.isnan(codes), -2, codes).astype(int)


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
) -> tuple[Encoder, np.ndarray]:
    """The encoder and the encoded rows. No row's target mean includes its own unit's targets."""
    most = {"native": MOST_NATIVE, "one_hot": MOST_ONE_HOT, "target": 2}[categories]
    few, many = np.flatnonzero((levels > 0) & (levels <= most)), np.flatnonzero(levels > most)
    native, flagged = (few, few[:0]) if categories == "native" else (few[:0], few)
    hot = [(place, level) for place in flagged for level in np.unique(_slots(x[:, place]))]
    sample = _numbers(x[:: len(x) // SAMPLE_ROWS + 1], numeric, pairs)
    scaler = Scaler.fit(sample[:1] if scaling == "keep_gaps" else sample, scaling)
    hot_columns, hot_levels = np.array(hot, int).reshape(-1, 2).T
    encoder = Encoder(native, {}, numeric, pairs, scaler, hot_columns, hot_levels)
    if not len(many):
        return encoder, encoder(x)

    varied = np.argsort(-targets.var(axis=0), kind="stable")[:MOST_TARGET_OUTPUTS]
    targets = targets[:, varied[:1] if targets.shape[1] == 2 else varied]
    targets = (targets - targets.mean(axis=0)) / _deviation(targets)
    means = {int(place): _means(x[:, place], targets, levels[place]) for place in many}
    encoder = replace(encoder, target_means=means)
    encoded, inner = encoder(x), pd.factorize(units)[0] % 5
    for number, place in enumerate(many):
        start = len(native) + number * targets.shape[1]
        for held in (inner == part for part in range(5)):
            from_others = _means(x[~held, place], targets[~held], levels[place])
            encoded[held, start : start + targets.shape[1]] = from_others[_slots(x[held, place])]
    return encoder, encoded


def _means(codes: np.ndarray, targets: np.ndarray, levels: int) -> np.ndarray:
    slots = _slots(codes) % (levels + 2)
    sums = np.column_stack([np.bincount(slots, target, levels + 2) for target in targets.T])
    rows = np.bincount(slots, minlength=levels + 2)[:, None]
    return (sums / (rows + TARGET_PRIOR_ROWS)).astype(np.float32)
