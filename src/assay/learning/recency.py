"""The best constant under a time split: the mean of as many of the latest rows as tell most."""

import numpy as np

SPAN_SHARES = (1, 0.5, 0.25, 0.1, 0.05)
MIN_SPAN = 10
# Each span is tried at these points of the past, on the rows that followed.
TRIAL_POINTS = (0.5, 0.6, 0.7, 0.8)
TRIAL_SHARE = 0.2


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
