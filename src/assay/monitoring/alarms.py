"""What in a comparison calls for action."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from assay.text.wording import figure, metric_title

SCORE = "(score)"  # its row in the table of drift
UNFAMILIAR_RISE = 0.03
OFTEN_EMPTY = 0.1
MAX_NAMED_PERIODS = 5


@dataclass(frozen=True)
class Alarm:
    code: str
    columns: list[str]
    message: str


def drift_alarms(drift: pd.DataFrame) -> Iterator[Alarm]:
    for row in drift[drift["alarm"]].to_dict("records"):
        name = row["column"]
        shift = (
            f"has shifted from the training rows (stability index {row['stability_index']:.2f})."
        )
        if row["empty"] > OFTEN_EMPTY:
            shift += f" It is empty in {row['empty']:.0%} of the rows."
        if name == SCORE:
            yield Alarm("score_drift", [], f"The score {shift} Check the model on labelled rows.")
        else:
            yield Alarm(
                "column_drift", [name], f'"{name}" {shift} Check its sensor and the process.'
            )


def unfamiliar_alarms(unfamiliar: dict[str, float], risk: float) -> Iterator[Alarm]:
    share, usual = unfamiliar["share"], unfamiliar["in_training"]
    if share > max(2 * usual, usual + UNFAMILIAR_RISE) and unfamiliar["p_value"] < risk:
        message = (
            f"{share:.1%} of the rows are unfamiliar, against {usual:.1%} in training. "
            "`assay predict --explain` says why."
        )
        yield Alarm("unfamiliar_share", [], message)


def chart_alarms(chart: pd.DataFrame, charted: str) -> Iterator[Alarm]:
    outside = chart.loc[chart["outside"], "period"].head(MAX_NAMED_PERIODS)
    if len(outside):
        message = (
            f"The share {charted} is outside its limits in {', '.join(outside)}. "
            "Find out what happened there."
        )
        yield Alarm("flag_rate", [], message)


def performance_alarms(performance: dict[str, Any] | None) -> Iterator[Alarm]:
    if performance and performance["worse"]:
        metric = performance["metric"]
        message = (
            f"The {metric_title(metric)} is {figure(performance['metrics'][metric])}, against "
            f"{figure(performance['expected'])} in validation. Retrain on recent rows."
        )
        yield Alarm("performance", [], message)
