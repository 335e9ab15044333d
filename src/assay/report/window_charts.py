"""The figures of the window page: the window over the parts, and each setting's effect."""

from itertools import combinations, islice
from typing import Any

import numpy as np

from assay.improvement.factors import Factor
from assay.improvement.search import Profile
from assay.improvement.window import Window
from assay.report.drawing import (
    AMBER,
    BLUE,
    GREEN,
    Figure,
    Trace,
    chart,
    dots,
    guide,
    line,
    short_label,
)
from assay.report.part_charts import DEFECT_SHARE, along, part_dots
from assay.tables.sampling import enriched_sample

DOTS, MAX_PAIRS = 1200, 6
MOSTLY_UNTRIED = 0.5
LEAST_SCALE = 0.25  # standard deviations of the losses, so that a setting without effect looks flat
DEEPEST_LOSS = 2  # that is drawn, in largest gains
HALF_A_LEVEL = 0.42


Range = tuple[Factor, np.ndarray]  # with its chosen cells


def draw_window(window: Window) -> dict[str, Figure]:
    factors = window.process.factors
    # The narrowest ranges say the most.
    ranges = list(zip(factors, window.box, strict=True))
    ranges.sort(key=lambda pair: pair[0].widths[pair[1]].sum())
    views = islice(combinations(ranges, min(len(ranges), 2)), MAX_PAIRS)
    figures = {f"parts_{number}": _parts(window, own) for number, own in enumerate(views)}
    each = zip(factors, window.box, window.profiles, strict=True)
    return figures | {f"effect_{number}": _effect(window, *own) for number, own in enumerate(each)}


def _parts(window: Window, ranges: tuple[Range, ...]) -> Figure:
    """The rows that are inside on all other settings, over two, or over one and the outcome."""
    process, shown = window.process, window.process.goal.shown
    is_kept = np.ones(len(process.x), bool)
    for factor, chosen in zip(process.factors, window.box, strict=True):
        if window.has_gain and not any(factor is own for own, _ in ranges):
            is_kept &= factor.holds(chosen, process.x)
    is_bad = (process.losses == 1) & shown.is_share
    rows = np.flatnonzero(is_kept)[enriched_sample(is_bad[is_kept], DOTS, DEFECT_SHARE)]

    places, axes = [], []
    for factor, _ in ranges:
        own, axis = along(factor.column, process.x[rows, factor.position], factor.lows)
        if not (factor.is_continuous or factor.column.levels):
            # The parts of one setpoint would hide each other.
            jitter = np.random.default_rng(factor.position).uniform(-1, 1, len(own))
            own = own + jitter * _step(factor) / 6
        places.append(own)
        axes.append(axis)
    measured = shown.observed(process.rows.table.y[rows])
    if len(ranges) == 1:
        places.append(shown.expected(process.held_out)[rows] if shown.is_share else measured)
        axes.append({"title": "score" if shown.is_share else _target(window)})
    traces = (
        part_dots(places[0], places[1], is_bad[rows])
        if shown.is_share
        else [_coloured(places, measured, process.rows.table.y)]
    )
    shapes = _frames([_stretches(*each) for each in ranges]) if window.has_gain else []
    return chart(traces, axes[0], axes[1], height=320, shapes=shapes)


def _target(window: Window) -> str:
    return short_label(window.process.model.schema.target.name)


def _coloured(places: list[np.ndarray], values: np.ndarray, all_values: np.ndarray) -> Trace:
    low, high = np.quantile(all_values, [0.02, 0.98]).tolist()
    scale = {"colorscale": [[0, BLUE], [0.5, "#d9d9d0"], [1, AMBER]], "cmin": low, "cmax": high}
    bar = {"thickness": 8, "outlinewidth": 0, "xpad": 4}
    return dots(places[0], places[1], colour=values.tolist(), size=4, colorbar=bar, **scale)


def _stretches(factor: Factor, chosen: np.ndarray) -> list[tuple[float, float]]:
    """Where the chosen cells lie on the factor's axis."""
    if factor.column.levels:
        return [(place - HALF_A_LEVEL, place + HALF_A_LEVEL) for place in np.flatnonzero(chosen)]
    margin = 0 if factor.is_continuous else _step(factor) / 4
    return [(factor.lows[chosen][0] - margin, factor.highs[chosen][-1] + margin)]


def _step(factor: Factor) -> float:
    return float(np.diff(factor.lows).min()) if len(factor) > 1 else 0.0


def _frames(sides: list[list[tuple[float, float]]]) -> list[dict[str, Any]]:
    """Rectangles. With one side only, they take the whole height."""
    style = {"type": "rect", "line": {"color": GREEN, "width": 2}, "fillcolor": f"{GREEN}14"}
    heights: list[dict[str, Any]] = [
        {"y0": low, "y1": high} for side in sides[1:] for low, high in side
    ]
    return [
        style | {"x0": low, "x1": high} | height
        for low, high in sides[0]
        for height in heights or [{"y0": 0, "y1": 1, "yref": "paper"}]
    ]


def _effect(window: Window, factor: Factor, chosen: np.ndarray, profile: Profile) -> Figure:
    """As the gain over today, on one scale for all settings."""
    process = window.process
    size = process.losses.std() * (100 if process.goal.loss.is_share else 1)
    shown = [each.gains[each.untried < MOSTLY_UNTRIED] * size for each in window.profiles]
    ends = np.concatenate([[0], *shown])
    if window.has_gain:
        ends = ends.clip(min=-DEEPEST_LOSS * ends.max())
    else:
        ends = np.append(ends, [-LEAST_SCALE * size, LEAST_SCALE * size])
    gains = np.where(profile.untried < MOSTLY_UNTRIED, profile.gains * size, np.nan)
    _, x = along(factor.column, factor.lows, factor.lows)
    places = np.arange(len(factor)) if factor.column.levels else factor.centres
    trace = line(places, gains) if factor.is_continuous else dots(places, gains, size=9)
    unit = "percentage points" if process.goal.loss.is_share else _target(window)
    if process.goal.value is not None:
        unit = "squared distance"
    margin = 0.08 * np.ptp(ends) or 1
    y = {"title": f"gain ({unit})", "range": [ends.min() - margin, ends.max() + margin]}
    shapes = _frames([_stretches(factor, chosen)]) if window.has_gain else []
    return chart([guide(places[[0, -1]], [0, 0], "today"), trace], x, y, height=230, shapes=shapes)
