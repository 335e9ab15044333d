"""What in a check calls for action."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from assay.monitoring.commitments import Commitment
from assay.monitoring.drift import SCORE
from assay.monitoring.performance import Performance
from assay.monitoring.workload import FlagChart, UnfamiliarShare
from assay.text.wording import counted, figure, metric_title

MAX_NAMED_PERIODS = 5
RETRAIN = "Check the labels and the sensors. If they are right, run `assay retrain`."


@dataclass(frozen=True)
class Alarm:
    code: str
    columns: list[str]
    message: str


def commitment_alarms(commitments: list[Commitment]) -> Iterator[Alarm]:
    for each in commitments:
        if each.state == "broken":
            message = (
                f"The {each.title} is {each.estimate}, and should be {each.limit} "
                f"({each.source}). {RETRAIN}"
            )
            yield Alarm(each.kind, [], message)


def performance_alarms(performance: Performance | None) -> Iterator[Alarm]:
    if performance and performance.is_worse:
        metric = performance.expected.metric
        message = (
            f"The {metric_title(metric)} is {performance.estimates[metric]}, against "
            f"{figure(performance.expected.mean)} in validation. {RETRAIN}"
        )
        yield Alarm("performance", [], message)


def drift_alarms(drift: pd.DataFrame) -> Iterator[Alarm]:
    for row in drift[drift["alarm"]].to_dict("records"):
        name = row["column"]
        moved = f"has moved: {row['movement']}." if row["movement"] else "has moved."
        if name == SCORE.name:
            yield Alarm("score_drift", [], f"The score {moved} Check the model on labelled rows.")
            continue
        remedy = "Check its sensor and the process."
        if row["unit_change"]:
            remedy = f"That is likely a change of unit ({row['unit_change']}): convert it back."
        yield Alarm("column_drift", [name], f'"{name}" {moved} {remedy}')


def unfamiliar_alarms(unfamiliar: UnfamiliarShare, drift: pd.DataFrame) -> Iterator[Alarm]:
    if unfamiliar.has_risen:
        # A change in a small part of the rows hardly moves a column's stability index.
        named = set(drift.loc[drift["alarm"], "column"])
        causes = {name: note for name, note in unfamiliar.causes.items() if name not in named}
        why = " ".join(causes.values()) or "`assay predict --explain` says why."
        message = (
            f"{unfamiliar.share:.1%} of the rows are unfamiliar, against "
            f"{unfamiliar.in_training:.1%} in training. {why}"
        )
        yield Alarm("unfamiliar_share", list(causes), message)


def chart_alarms(chart: FlagChart) -> Iterator[Alarm]:
    outside = chart.periods.loc[chart.periods["outside"], "period"]
    if chart.has_moved and chart.usual:
        message = (
            f"{chart.share.value:.1%} of the rows are {chart.of}, against a usual "
            f"{chart.usual.value:.1%}. Find out whether the process or a sensor has changed."
        )
        yield Alarm("flag_rate", [], message)
    elif len(outside):
        named = ", ".join(outside.head(MAX_NAMED_PERIODS))
        if len(outside) > MAX_NAMED_PERIODS:
            named += f" and {len(outside) - MAX_NAMED_PERIODS} more"
        message = (
            f"The share {chart.of} is outside its limits in {counted(len(outside), 'period')} "
            f"({named}). Find out what happened there."
        )
        yield Alarm("flag_rate", [], message)
