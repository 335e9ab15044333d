"""A window's settings as rows of text."""

import numpy as np

from assay.improvement.factors import Factor
from assay.improvement.window import Window
from assay.text.wording import decimals_for

USUAL_RANGE = (0.05, 0.95)


def ranges_table(window: Window) -> list[list[str]]:
    """For each setting: its window, where most parts run today, and the user's bounds."""
    x = window.process.x
    return [
        [factor.column.name, _range(factor, chosen), _usual(factor, x), factor.bounds or "–"]
        for factor, chosen in zip(window.process.factors, window.box, strict=True)
    ]


def trial_table(window: Window) -> list[list[str]]:
    return [[name, _shown(value)] for name, value in window.trial_settings.items()]


def _shown(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:,.10g}"


def _range(factor: Factor, chosen: np.ndarray) -> str:
    joint = " or " if factor.column.levels else " to "
    words = joint.join(dict.fromkeys(map(_shown, factor.range_of(chosen))))
    if factor.bounds:
        return words
    if chosen.all():
        return f"{words} (any that was run)"
    if factor.is_continuous and (chosen[0] or chosen[-1]):
        return f"{words} (as {'low' if chosen[0] else 'high'} as parts have run)"
    return words


def _usual(factor: Factor, x: np.ndarray) -> str:
    values = x[:, factor.position]
    if factor.column.levels:
        codes, counts = np.unique(values, return_counts=True)
        return f"{factor.column.show(codes[counts.argmax()])} ({counts.max() / len(values):.0%})"
    ends = np.quantile(values, USUAL_RANGE, method="nearest")
    return " to ".join(map(_shown, ends.round(decimals_for(values.std() / 10 or 1))))
