"""How many rows it takes for each input to show in the target."""

import math
from typing import NamedTuple

import numpy as np
from scipy import fft, linalg

from assay.learning.history.sample import LogSample
from assay.signals.history import Runs, Term

MAX_DELAY = 256
MAX_ORDER = 32  # enough to take a daily cycle out of hourly rows
NOISE_FLOOR = 0.01  # or the filter would leave nothing of a smooth input but its rounding
# In standard errors. Hundreds of delays are tried for each column, so chance alone reaches 4.
MIN_EVIDENCE = 5
# Beside a peak it takes less, and a few delays may fall short by chance.
NEIGHBOUR_EVIDENCE, MIN_SHARE, MAX_HOLE = 3, 0.1, 3
MAX_LAGS = 16
CLEARLY_LATER = 1.2  # times the evidence that the row's own value has
CLIP = 4  # standard deviations; a glitch would otherwise be all of the correlation


class Delays(NamedTuple):
    """For each column, in rows."""

    usual: np.ndarray  # 0 where the row's own value tells as much as any earlier one
    # The rows over which its effect is spread. The last is 0 where no earlier row has any.
    first: np.ndarray
    last: np.ndarray
    evidence: np.ndarray


def at_delays(delays: Delays) -> list[Term]:
    """A lag for each of those rows, or means where they are many."""
    terms = []
    for index in np.flatnonzero(delays.last).tolist():
        first, last = max(1, int(delays.first[index]) - 1), int(delays.last[index]) + 1
        span = 2 ** math.ceil(math.log2(max((last - first + 1) / MAX_LAGS, 1)))
        terms += [
            Term("lag", rows, [index]) if span == 1 else Term("mean", span, [index], offset=rows)
            for rows in range(first, last + 1, span)
        ]
    return terms


def steady_delays(sample: LogSample) -> Delays:
    """Those that most folds find in their own rows, so that no one fold's targets chose them."""
    by_fold = np.array([find_delays(sample, fold.train) for fold in sample.folds])
    usual, first, last, evidence = np.quantile(by_fold, 0.5, axis=0, method="lower")
    agree = np.abs(by_fold[:, 0] - usual) <= 1 + usual // 4
    return Delays(np.where(agree.mean(axis=0) > 0.5, usual, 0), first, last, evidence)


def find_delays(sample: LogSample, rows: np.ndarray) -> Delays:
    """Box and Jenkins's prewhitened cross-correlation, from the targets of these rows alone.

    Smooth series correlate at every delay. Once what each input foretells of itself is taken
    from both sides, the correlations have a known chance level, and a peak at the delay.
    """
    count = len(sample.log.values)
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

    # Too much and too little may do the same harm.
    responses = [
        _response(np.maximum(evidence(values), evidence(np.abs(_standard(values)))))
        for values in sample.log.values.T
    ]
    return Delays(*np.transpose(responses))


def _response(evidence: np.ndarray) -> tuple[float, float, float, float]:
    """One column's entries of `Delays`, from the stretch of delays round its strongest."""
    peak = int(evidence.argmax())
    if evidence[peak] < MIN_EVIDENCE:
        return 0, 0, 0, evidence[peak]
    clear = np.flatnonzero(evidence >= max(NEIGHBOUR_EVIDENCE, MIN_SHARE * evidence[peak]))
    stretches = np.split(clear, np.flatnonzero(np.diff(clear) > MAX_HOLE) + 1)
    rows = next(stretch for stretch in stretches if peak in stretch)
    is_later = evidence[peak] >= CLEARLY_LATER * evidence[0]
    usual = round(np.average(rows, weights=evidence[rows] ** 4)) if is_later else 0
    return usual, rows[0], rows[-1], evidence[peak]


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
