"""Which columns have moved since the model was made, and whether its score has."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.model import shifts
from assay.monitoring.rows import MonitoredRows
from assay.statistics.drift import Distribution, percentiles_of
from assay.tables.typing.schema import Column

SCORE = Column("(score)", "number", "feature")
MAX_PICTURES = 6
# A tree has few scores, and each fold's tree has others. That moves them between the bands, but
# by less than this many standard deviations on average.
MIN_SCORE_MOVE = 0.2


@dataclass(frozen=True)
class Shift:
    """A column that has moved, for a before-and-after picture."""

    column: Column
    usual: Distribution
    values: np.ndarray
    movement: str


def measure_drift(
    rows: MonitoredRows, risk: float, least_size: float
) -> tuple[pd.DataFrame, list[Shift]]:
    """One row for each feature and one for the score, the alarms and the largest shifts first."""
    model, units = rows.model, rows.structure.units
    columns = [*model.schema.features, SCORE]
    usual = [*model.reference.columns, model.reference.score]
    values = [*rows.x.T, model.task.monitored_score(rows.scores)]
    drift = pd.DataFrame(
        [each.compare(new, units) for each, new in zip(usual, values, strict=True)]
    )
    drift.insert(0, "column", [column.name for column in columns])
    drift["empty"] = [np.isnan(new).mean() for new in values]
    drift["alarm"] = (drift["p_value"] < risk / len(drift)) & (
        drift["stability_index"] >= least_size
    )

    # What is like the rows that the model was released for is no news.
    for index, tested in _as_released(rows).items():
        if drift["alarm"].iloc[index]:
            drift.loc[index, "alarm"] = (
                tested.compare(values[index], units).stability_index >= least_size
            )
    # A feature that orders the rows moves on as a matter of course.
    drift.loc[drift["column"] == model.schema.clock, "alarm"] = False
    if not _score_has_moved(rows, values[-1]):
        drift.loc[drift.index[-1], "alarm"] = False

    drift = drift.sort_values(["alarm", "stability_index"], ascending=False, kind="stable")
    # A channel's features move together, so the one that has moved most speaks for them all.
    if curves := model.schema.curves:
        channels = drift["column"].map(curves.channel_of)
        drift = drift[channels.isna() | ~channels.duplicated()]
    moved = {
        index: Shift(
            columns[index],
            usual[index],
            values[index],
            shifts.movement(columns[index], usual[index], values[index]),
        )
        for index in drift.index[drift["alarm"]]
    }
    drift["movement"] = pd.Series(
        {index: each.movement for index, each in moved.items()}, dtype=object
    )
    drift["unit_change"] = pd.Series(
        {
            index: shifts.unit_change(each.usual, each.values)
            for index, each in moved.items()
            if each.column is not SCORE
        },
        dtype=object,
    )
    drift[["movement", "unit_change"]] = drift[["movement", "unit_change"]].fillna("")
    return drift.reset_index(drop=True), list(moved.values())[:MAX_PICTURES]


def _as_released(rows: MonitoredRows) -> dict[int, Distribution]:
    if (record := rows.model.record) is None:
        return {}
    return dict(enumerate(record.production_columns)) | {rows.x.shape[1]: record.test_score}


def _score_has_moved(rows: MonitoredRows, scores: np.ndarray) -> bool:
    point, usual = rows.model.operating_point, rows.model.reference.score.sample
    if point and point.given_rate:
        return False  # the training table had another share of defects, so its scores are no guide
    return bool(np.abs(percentiles_of(scores) - usual).mean() > MIN_SCORE_MOVE * usual.std())
