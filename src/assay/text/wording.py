"""How figures and metrics are written for people, in the terminal and in reports alike."""

import math
from collections.abc import Iterable

_TITLES = {
    "roc_auc": "ROC AUC",
    "f1": "F1",
    "brier": "Brier score",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "escape_rate": "share of the defects missed",
    "latency_ms": "latency (ms)",
    "review_share": "share sent to review",
    "outgoing_defect_rate": "defect rate of the parts that skip review",
}


def metric_title(metric: str) -> str:
    return _TITLES.get(metric, metric.replace("_", " "))


def figure(value: float) -> str:
    if not math.isfinite(value):
        return "–"
    size = abs(value)
    if size >= 1e9 or 0 < size < 1e-3:
        return f"{value:.2g}"
    # About four significant digits.
    decimals = sum(size < limit for limit in (10, 100, 1000))
    if 0 < size < 0.1:
        decimals += 1
    return f"{value:,.{decimals}f}"


def resolved(value: float, spread: float) -> str:
    """With enough digits to show a hundredth of the spread, as a diameter of 12 ± 0.003 needs."""
    if not 0 < spread < abs(value) / 10:
        return figure(value)
    return f"{value:,.{max(decimals_for(spread / 100), 0)}f}"


def decimals_for(step: float) -> int:
    """Those of the step's first digit, which are negative from 10 upwards."""
    return -math.floor(math.log10(max(step, 1e-300)))


def short_figure(value: float) -> str:
    """Without the zeros that line figures up in a table."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.4g}"


def span(interval: list[float]) -> str:
    return " to ".join(map(figure, interval))


def plural(noun: str) -> str:
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun if round(count) == 1 else plural(noun)}"


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def as_flags(flag: str, values: Iterable[str]) -> str:
    """The flag once for each value, as a user would type it."""
    return " ".join(f'{flag} "{value}"' if " " in value else f"{flag} {value}" for value in values)


def percent(share: float) -> str:
    """Three digits, and two of a small share."""
    if 0 < share < 1e-5:
        return "under 0.001%"
    return f"{100 * share:.{3 if share >= 0.01 else 2}g}%"


def exact_percent(share: float) -> str:
    """For a figure that the user gave."""
    return f"{100 * share:.10g}%"
