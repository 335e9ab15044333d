"""How many rows it takes for each input to show in the target."""

from typing import NamedTuple

import numpy as np
from scipy import fft, linalg

from assay.learning.history.sample import LogSample
from assay.signals.history import Runs

MAX_DELAY = 256
MAX_ORDER = 32  # enough to take a daily cycle out of hourly rows
NOISE_FLOOR = 0.01  # or the filter would leave nothing of a smooth input but its rounding
# In standard errors. Hundreds of delays are tried for each column, so chance alone reaches 4.
MIN_EVIDENCE = 5
CLEARLY_LATER = 1.2  # times the evidence that the row's own value has
CLIP = 4  # standard deviations; a glitch would otherwise be all of the correlation


class Delays(NamedTuple):
    rows: np.ndarray  # for each column; 0 where the row's own value tells as much
    evidence: np.ndarray


def find_delays(sample: LogSample, rows: np.ndarray) -> Delays:
    """Box and Jenkins's prewhitened cross-correlation, from the targets of these rows alone.

    Smooth series correlate at every delay. Once what each input foretells of itself is taken
    from both sides, the correlations have a known chance level, and a peak at the delay.
    """
    count, columns = sample.log.values.shape
    longest = max(min(MAX_DELAY, count // sample.log.units.max() // 4), 1)
    order, size = min(MAX_ORDER, longest // 4 + 1), fft.next_fast_len(count + longest)
    is_known = np.isin(np.arange(count), rows)
    targets = np.where(is_known[:, None], sample.targets, 0)
    age = Runs.of(sample.log, np.inf).age
    is_filtered = (age >= order) & (_filtered(is_known, np.ones(order + 1)) > order)
    # Where only some rows have a result, the targets stay as they are. The chance level holds.
    are_dense = is_filtered.sum() > len(rows) / 2
    usable = is_filtered if are_dense else is_known

    def evidence(values: np.ndarray) -> np.ndarray:
        values = _standard(values)
        whitening = _whitening_filter(values, order)
        news = _standard(np.where(age >= order, _filtered(values, whitening), np.nan))
        effects = _filtered(targets, whitening) if are_dense else targets
        effects = _standard(np.where(usable[:, None], effects, np.nan))
        spectrum = fft.rfft(effects, size, axis=0) * fft.rfft(news, size).conj()[:, None]
        sums = fft.irfft(spectrum, size, axis=0)[: longest + 1]
        return np.abs(sums).max(axis=1) / np.sqrt(usable.sum())

    by_delay = np.zeros((columns, longest + 1))
    for index, values in enumerate(sample.log.values.T):
        # Too much and too little may do the same harm.
        by_delay[index] = np.maximum(evidence(values), evidence(np.abs(_standard(values))))
    strongest = by_delay.max(axis=1)
    is_clear = strongest >= np.maximum(MIN_EVIDENCE, CLEARLY_LATER * by_delay[:, 0])
    return Delays(np.where(is_clear, by_delay.argmax(axis=1), 0), strongest)


def _filtered(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The first weight is the row's own, and the others are those of earlier rows."""
    return np.apply_along_axis(np.convolve, 0, values, weights)[: len(values)]


def _whitening_filter(values: np.ndarray, order: int) -> np.ndarray:
    """That of an autoregression, from the Yule-Walker equations."""
    covariances = np.array([values[lag:] @ values[: len(values) - lag] for lag in range(order + 1)])
    covariances[0] = covariances[0] * (1 + NOISE_FLOOR) + 1e-9
    return np.append(1, -linalg.solve_toeplitz(covariances[:-1], covariances[1:]))


def _standard(values: np.ndarray) -> np.ndarray:
    """With 0 for a gap."""
    is_read = np.isfinite(values)
    count = np.maximum(is_read.sum(axis=0), 1)
    centred = np.where(is_read, values - np.where(is_read, values, 0).sum(axis=0) / count, 0)
    deviation = np.sqrt((centred**2).sum(axis=0) / count)
    return (centred / np.maximum(deviation, 1e-300)).clip(-CLIP, CLIP)
