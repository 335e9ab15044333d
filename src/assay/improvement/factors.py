"""The settings that a user can turn, each cut into cells. A window is a choice of cells."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.errors import AssayError
from assay.improvement.naming import level_code, refuse_repeats, split_at_the_column
from assay.parameters.bounds import Bounds
from assay.tables.typing.schema import Column, Schema
from assay.text.wording import decimals_for

FLAG = "--adjust"
MAX_FACTORS = 12
CELLS = 32
MAX_STEPS = 16  # a number with no more values than this is only ever set to one of them
TRIMMED = 0.005  # at either end, where too few parts ran to say anything
MIN_ROWS = 30


@dataclass(frozen=True, eq=False)
class Factor:
    column: Column
    position: int  # among the features
    # Each cell's ends, which are equal for a level or a step.
    lows: np.ndarray
    highs: np.ndarray
    bounds: str  # as the user gave them

    def __len__(self) -> int:
        return len(self.lows)

    @property
    def is_continuous(self) -> bool:
        return bool(self.highs[0] > self.lows[0])

    @property
    def centres(self) -> np.ndarray:
        return (self.lows + self.highs) / 2

    @property
    def widths(self) -> np.ndarray:
        """Each cell's share of the whole range."""
        widths = self.highs - self.lows if self.is_continuous else np.ones(len(self))
        return widths / widths.sum()

    def cells(self, x: np.ndarray) -> np.ndarray:
        """Each row's cell, or -1 if it is in none."""
        values = x[:, self.position]
        cells = (np.searchsorted(self.lows, values, side="right") - 1).clip(min=0)
        return np.where((self.lows[cells] <= values) & (values <= self.highs[cells]), cells, -1)

    def holds(self, chosen: np.ndarray, x: np.ndarray) -> np.ndarray:
        """Whether each row lies in the range of the chosen cells, ends included."""
        values, lows, highs = x[:, self.position], self.lows[chosen], self.highs[chosen]
        if self.column.levels:
            return np.isin(values, lows)
        return (lows[0] <= values) & (values <= highs[-1])

    def cell_at(self, chosen: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """The cells that lie these shares of the way through the chosen ones."""
        ends = np.cumsum(self.widths[chosen])
        return np.flatnonzero(chosen)[np.searchsorted(ends, shares * ends[-1])]

    def value_in(self, cells: np.ndarray, shares: np.ndarray) -> np.ndarray:
        return self.lows[cells] + shares * (self.highs - self.lows)[cells]

    def range_of(self, chosen: np.ndarray) -> list[float] | list[str]:
        if self.column.levels:
            return [self.column.show(code) for code in self.lows[chosen]]
        return [float(self.lows[chosen][0]), float(self.highs[chosen][-1])]


Box = list[np.ndarray]  # for each factor, which of its cells are chosen


def inside(factors: list[Factor], box: Box, x: np.ndarray) -> np.ndarray:
    held = [factor.holds(chosen, x) for factor, chosen in zip(factors, box, strict=True)]
    return np.all(held, axis=0)


def have_settings(factors: list[Factor], x: np.ndarray) -> np.ndarray:
    return np.isfinite(x[:, [factor.position for factor in factors]]).all(axis=1)


def parse_factors(texts: list[str], schema: Schema, x: np.ndarray) -> list[Factor]:
    """From `COLUMN`, `COLUMN=LOW:HIGH` or `COLUMN=LEVEL,LEVEL`, over the range of these rows."""
    if not 0 < len(texts) <= MAX_FACTORS:
        raise AssayError(
            f"Name the settings that you can turn with {FLAG} (window.adjust): at least one, "
            f"and at most {MAX_FACTORS}."
        )
    factors = [_factor(text, schema, x) for text in texts]
    refuse_repeats([factor.column for factor in factors], FLAG)
    return factors


def _factor(text: str, schema: Schema, x: np.ndarray) -> Factor:
    column, rest = split_at_the_column(text, schema, FLAG)
    position, given = schema.index_of[column.name], rest.removeprefix("=").strip()
    values = x[:, position]
    seen = values = values[np.isfinite(values)]
    bounds = Bounds()
    if given and column.levels:
        values = values[np.isin(values, _level_codes(column, given))]
    elif given:
        bounds = _bounds(given, column, seen)
        values = values[bounds.margin(values) >= 0]
    if len(values) < MIN_ROWS:
        has_span = bounds.ends and len(seen)
        span = f" It ran from {seen.min():.6g} to {seen.max():.6g}." if has_span else ""
        raise AssayError(
            f"A window needs {MIN_ROWS} validation rows with {text}, and there are {len(values)}."
            f"{span} {'Widen the bounds' if given else 'Leave it out'}, or collect more rows."
        )
    has_steps = column.levels or len(np.unique(seen)) <= MAX_STEPS
    if not has_steps and len(edges := _edges(values, bounds)) > 1:
        return Factor(column, position, edges[:-1], edges[1:], given)
    steps = np.unique(values)
    return Factor(column, position, steps, steps, given)


def _level_codes(column: Column, text: str) -> list[float]:
    """The levels are parted by commas, and may hold one themselves."""
    pieces, codes = text.split(","), []
    while pieces:
        joined = pd.Series([",".join(pieces[:count]) for count in range(1, len(pieces) + 1)])
        longest = np.flatnonzero(column.codes(joined) >= 0).max(initial=0)
        codes.append(level_code(column, joined[longest].strip(), FLAG))
        pieces = pieces[longest + 1 :]
    return codes


def _bounds(text: str, column: Column, seen: np.ndarray) -> Bounds:
    """LOW:HIGH, or setpoints that the column has."""
    setpoints = pd.to_numeric(pd.Series(re.split("[,:]", text)), errors="coerce")
    if (setpoints.nunique() == 1 or ":" not in text) and setpoints.isin(seen).all():
        return Bounds(setpoints.min(), setpoints.max())
    return Bounds.parse(text, f"{FLAG} {column.name}")


def _edges(values: np.ndarray, bounds: Bounds) -> np.ndarray:
    """Round numbers, halfway between equal widths and equal counts."""
    shares = np.linspace(TRIMMED, 1 - TRIMMED, CELLS + 1)
    by_count = np.quantile(values, shares)
    by_width = np.linspace(by_count[0], by_count[-1], CELLS + 1)
    points = np.union1d(by_count, by_width)
    below = (np.interp(points, by_count, shares) + np.interp(points, by_width, shares)) / 2
    edges = np.interp(shares, below, points)
    if not (step := np.median(np.diff(edges))):
        return edges[:1]
    decimals = decimals_for(step)
    if np.all(values == values.round()):
        decimals = min(decimals, 0)
    return np.unique(edges.round(decimals).clip(bounds.low, bounds.high)) + 0.0  # and no -0
