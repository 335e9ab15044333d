"""What a window would give, and how sure that is (augmented inverse probability weighting).

The model's answer is corrected by its held-out errors on the parts that really ran inside the
window. Each of those is weighted by how rarely its kind of part did, so that a setting gets no
credit for the columns that merely went with it.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import stats

from assay.improvement.factors import Box, inside
from assay.improvement.goals import Quantity
from assay.improvement.process import Process
from assay.improvement.propensity import Circumstances, propensity
from assay.statistics.bootstrap import UPPER_TAIL, Estimate, proportion
from assay.statistics.predictions import Predictions

SIMULATED_ROWS = 5000
# A kind of part that ran inside at under this share of the usual rate has nothing to speak for it.
LEAST_OVERLAP = 0.15
# The window is the best-looking of many, so its interval leaves out less than the usual 2.5%.
SEARCHED_TAIL = 0.0025


class Mean(NamedTuple):
    """A weighted mean of rows, of which those of one unit are not independent."""

    value: float
    standard_error: float
    units: float
    rows: float  # how many independent ones they are worth

    @classmethod
    def of(cls, values: np.ndarray, units: np.ndarray, weights: np.ndarray | None = None) -> Self:
        weights = np.ones(len(values)) if weights is None else weights
        weights, codes = weights / weights.sum(), pd.factorize(units)[0]
        terms = weights * (values - weights @ values)
        alone, clustered = np.sum(terms**2), np.sum(np.bincount(codes, terms) ** 2)
        count = 1 / np.sum(np.bincount(codes, weights) ** 2)
        variance = max(alone, clustered) * count / max(count - 1, 1e-9)
        rows = (alone + 1e-300) / (max(alone, clustered) + 1e-300) / np.sum(weights**2)
        return cls(float(weights @ values), float(np.sqrt(variance)), float(count), float(rows))

    def estimate(self, *, is_share: bool, tail: float = 1 - UPPER_TAIL) -> Estimate:
        if is_share:
            return proportion(self.value * self.rows, self.rows, tail)
        reach = stats.t.isf(tail, max(self.units - 1, 1)) * self.standard_error
        return Estimate(self.value, self.value - reach, self.value + reach)


@dataclass(frozen=True)
class Evidence:
    """All that the validation rows tell about one window."""

    process: Process
    is_inside: np.ndarray
    weights: np.ndarray  # of the rows inside
    # Some rows, and the predictions for them with settings that fill the window evenly, and with
    # those of the parts that ran inside it.
    sample: np.ndarray
    evenly: Predictions
    as_run: Predictions
    is_unsupported: np.ndarray  # no such part ran inside, or none ran near its settings
    companion: str | None  # the other column that goes most with being inside

    @classmethod
    def gather(cls, process: Process, box: Box) -> Self:
        random, x = np.random.default_rng(0), process.x
        is_inside = inside(process.factors, box, x)
        sample = np.resize(random.permutation(len(x)), SIMULATED_ROWS)
        even = process.spread_over(box, len(sample), random)
        as_run = x[random.choice(np.flatnonzero(is_inside), len(sample))][:, process.positions]
        changed = process.with_settings(sample, even)
        is_moved = ((changed != x[sample]) & ~np.isnan(changed)).any(axis=0)
        is_moved[process.positions] = True
        others = Circumstances.of(process.rows, np.flatnonzero(~is_moved))
        overlap = propensity(others, process.rows.units, is_inside) / is_inside.mean()
        return cls(
            process=process,
            is_inside=is_inside,
            weights=1 / overlap[is_inside].clip(min=LEAST_OVERLAP),
            sample=sample,
            evenly=process.simulate(changed),
            as_run=process.simulate(process.with_settings(sample, as_run)),
            is_unsupported=(overlap[sample] < LEAST_OVERLAP) | ~process.were_tried(even),
            companion=others.closest_to(is_inside),
        )

    def expected(self, quantity: Quantity) -> Estimate:
        """The model's mean inside the window, plus its weighted mean error on the rows there."""
        rows, evenly = self.process.rows, quantity.expected(self.evenly)
        observed = quantity.observed(rows.table.y)[self.sample]
        corrections, error_reach = self._corrections(quantity)
        expected = evenly.mean() + corrections[0]
        # The interval also holds if the settings lie inside as they have so far, and if the
        # window changes nothing where it is unsupported.
        cases = [
            values.mean()
            for correction in corrections
            for values in (
                evenly + correction,
                quantity.expected(self.as_run) + correction,
                np.where(self.is_unsupported, observed, evenly + correction),
            )
        ]
        # Other parts would have other values in the other columns.
        of_parts = Mean.of(evenly, rows.units[self.sample]).estimate(is_share=False)
        below, above = np.hypot(error_reach, of_parts.high - of_parts.value)
        low, high = min(cases) - below, max(cases) + above
        if quantity.is_share:
            expected, low, high = np.clip([expected, low, max(high, above)], 0, 1)
        return Estimate(float(expected), float(low), float(high))

    def _corrections(self, quantity: Quantity) -> tuple[list[float], np.ndarray]:
        """The mean error inside, likeliest first, and how far its interval reaches down and up."""
        rows, process = self.is_inside, self.process
        observed, units = quantity.observed(process.rows.table.y)[rows], process.rows.units[rows]
        errors = Mean.of(observed - quantity.expected(process.held_out)[rows], units, self.weights)
        if quantity.is_share:
            # Few defects are no reason to be sure, so a share takes the binomial interval.
            share = np.average(observed, weights=self.weights)
            ends = proportion(share * errors.rows, errors.rows, SEARCHED_TAIL)
        else:
            ends = errors.estimate(is_share=False, tail=SEARCHED_TAIL)
        corrections = [errors.value]
        if process.rows.ordered:
            # Those errors are of models that knew only earlier rows. The final one has taken up
            # much of them already.
            fitted = quantity.expected(process.model.predictions(process.x[rows]))
            corrections.insert(0, float(np.average(observed - fitted, weights=self.weights)))
        return corrections, np.abs(np.array(ends.interval) - ends.value)
