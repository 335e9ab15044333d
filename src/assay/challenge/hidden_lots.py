"""A lot that has no column: several columns that agree together far more often than by chance."""

import numpy as np

from assay.challenge.rivals import combined_codes

MAX_COLUMNS, MAX_MEMBERS, MAX_STARTS = 30, 8, 3
MIN_LIFT = 1.08  # how much more often rows agree in a column once they agree in the others
MIN_TOTAL_LIFT = 2  # columns that are merely related stay below this
MIN_EXCESS = 5  # standard deviations


def constant_together(columns: dict[str, np.ndarray]) -> list[list[str]]:
    """Sets of columns, from their value codes. Each set is listed with its longer forms."""
    names = sorted(columns, key=lambda name: _agreement(columns[name]))[:MAX_COLUMNS]
    found: list[list[str]] = []
    starts = 0
    for start in names:
        if starts < MAX_STARTS and not any(start in members for members in found):
            grown = _grow(start, {name: columns[name] for name in names})
            found += grown
            starts += bool(grown)
    return found


def _grow(start: str, columns: dict[str, np.ndarray]) -> list[list[str]]:
    members, key, steps = [start], columns[start], []
    alone = {name: _agreement(codes) for name, codes in columns.items()}
    all_pairs = len(key) * (len(key) - 1) / 2
    while len(members) < MAX_MEMBERS:
        agreement, lifts = _agreement(key), {}
        for name in [name for name in columns if name not in members]:
            both = _agreement(combined_codes([key, columns[name]]))
            expected = agreement * alone[name]
            is_beyond_chance = both - expected > MIN_EXCESS * np.sqrt(expected / all_pairs)
            # A column that parts no rows adds nothing.
            if is_beyond_chance and MIN_LIFT * expected < both < agreement:
                lifts[name] = both / expected
        if not lifts:
            break
        members = [*members, max(lifts, key=lambda name: lifts[name])]
        key = combined_codes([key, columns[members[-1]]])
        if _agreement(key) >= MIN_TOTAL_LIFT * np.prod([alone[name] for name in members]):
            steps.append(members)
    return steps


def _agreement(codes: np.ndarray) -> float:
    """The share of all pairs of rows that have the same value."""
    counts = np.bincount(codes + 1).astype(float)
    return float(counts @ (counts - 1) / (len(codes) * (len(codes) - 1)))
