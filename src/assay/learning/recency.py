"""Under a time split the latest rows may tell most: their weights, and the baseline's span."""

import numpy as np

SPAN_SHARES = (1, 0.5, 0.25, 0.1, 0.05)
MIN_SPAN = 10
# Each span is tried at these points of the past, on the rows that followed.
TRIAL_POINTS = (0.5, 0.6, 0.7, 0.8)
TRIAL_SHARE = 0.2
MIN_HALF_LIFE = 20  # rows
HALF_LIVES_KEPT = 6  # older rows would have under 2% of the weight together


def recent_rows(train: np.ndarray, half_life: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows that count, and their weights. `train` is in order of time."""
    half_life = max(half_life, MIN_HALF_LIFE)
    train = train[-round(HALF_LIVES_KEPT * half_life) :]
    ages = np.arange(len(train))[::-1]
    weights = 0.5 ** (ages / half_life)
    return train, weights / weights.mean()


def most_telling_span(targets: np.ndarray) -> int:
    """How many of the latest rows to average. `targets` are in order of time."""
    count = len(targets)
    varies = np.ptp(targets, axis=0) > 0

    def past_error(span: int) -> float:
        error = 0.0
        for point in TRIAL_POINTS:
            now = max(1, int(point * count))
            forecast = targets[max(0, now - span) : now].mean(axis=0)
            error += np.sum((targets[now : now + int(TRIAL_SHARE * count)] - forecast) ** 2)
        return error

    spans = [max(MIN_SPAN, int(share * count)) for share in SPAN_SHARES]
    # A span that lacks a class would call it impossible.
    usable = [span for span in spans if np.array_equal(np.ptp(targets[-span:], axis=0) > 0, varies)]
    return min(usable, key=past_error)
