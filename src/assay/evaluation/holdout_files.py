"""The contents of the files about the test rows."""

from typing import Any

import pandas as pd

from assay.evaluation.holdout import BASELINE_THRESHOLD, HoldoutResult
from assay.model.model import Model
from assay.model.scored import free_name
from assay.tables.formats.layout import RawTable
from assay.tables.splitting.subsets import Subset
from assay.tasks.metrics import COUNTS


def holdout_predictions(model: Model, test: Subset, holdout: HoldoutResult) -> pd.DataFrame:
    rows, features = RawTable(test.table.rows), test.table.features
    table = model.tabulate(rows, features, holdout.predictions(model, test))
    table[free_name(model.schema.target.name, table, "true")] = model.task.spelled(test.table.y)
    return table


def holdout_metrics(model: Model, test: Subset, holdout: HoldoutResult) -> dict[str, Any]:
    return {
        **_with_whole_counts(holdout.metrics),
        **model.task.details(test.table.y, holdout.scores),
        "intervals": holdout.intervals,
        "difference_from_baseline": holdout.over_baseline,
    }


def baseline_metrics(model: Model, holdout: HoldoutResult) -> dict[str, Any]:
    figures = _with_whole_counts(holdout.baseline)
    if model.operating_point:
        figures["threshold"] = BASELINE_THRESHOLD
    return figures | {"intervals": holdout.baseline_intervals}


def _with_whole_counts(metrics: dict[str, float]) -> dict[str, Any]:
    return {name: round(value) if name in COUNTS else value for name, value in metrics.items()}
