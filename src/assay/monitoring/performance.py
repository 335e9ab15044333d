"""How the model does on the labelled rows, as far as their labels allow."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from assay.model.reference import ValidationEstimate
from assay.monitoring.inspection import Coverage, Inspection
from assay.monitoring.rows import MIN_LABELS, MonitoredRows
from assay.statistics.bootstrap import Bootstrap, Estimate, proportion
from assay.tables.splitting.units import independent_periods
from assay.tasks.metrics import COUNTS, DEFINED_FOR_ONE_OUTCOME, NEED_A_DEFECT

LABELLED_PLANT_FIGURES = (
    "defect_rate",
    "outgoing_defect_rate",
    "cost",
    "interval_coverage",
    "bias",
)


@dataclass(frozen=True)
class Escapes:
    """The defects among the parts that skipped review."""

    skipped: int
    inspected: int
    found: int

    @property
    def share(self) -> Estimate:
        return proportion(self.found, self.inspected)

    @property
    def count(self) -> Estimate:
        unseen = self.share.times(self.skipped - self.inspected)
        return Estimate(*(self.found + end for end in (unseen.value, *unseen.interval)))


@dataclass(frozen=True)
class Performance:
    rows: int
    coverage: Coverage
    estimates: dict[str, Estimate]  # only those that these labels can show
    counts: dict[str, float]
    escapes: Escapes | None
    expected: ValidationEstimate
    by_period: pd.DataFrame

    @property
    def is_worse(self) -> bool:
        estimate = self.estimates.get(self.expected.metric)
        return estimate is not None and self.expected.lead_of(estimate.interval) < 0

    def as_json(self) -> dict[str, Any]:
        escapes = self.escapes and asdict(self.escapes) | {
            "share": asdict(self.escapes.share),
            "count": asdict(self.escapes.count),
        }
        return {
            "rows": self.rows,
            "labels": self.coverage,
            "metrics": {name: each.value for name, each in self.estimates.items()} | self.counts,
            "intervals": {name: each.interval for name, each in self.estimates.items()},
            "escapes": escapes,
            "metric": self.expected.metric,
            "expected": self.expected.mean,
            "worse": self.is_worse,
            "by_period": self.by_period.to_dict("records"),
        }


def measure_performance(rows: MonitoredRows, inspection: Inspection) -> Performance | None:
    if inspection.counted.sum() < MIN_LABELS:
        return None
    measure = _of_the_flags if inspection.coverage == "selective" else _of_all_parts
    estimates, counts = measure(rows, inspection)
    escapes = _escapes(rows, inspection)
    if escapes and escapes.inspected == escapes.skipped:
        # It takes no label of a flagged part.
        estimates.setdefault("outgoing_defect_rate", escapes.share)
    return Performance(
        rows=int(inspection.counted.sum()),
        coverage=inspection.coverage,
        estimates=estimates,
        counts=counts,
        escapes=escapes,
        expected=rows.model.reference.estimate,
        by_period=_by_period(rows, inspection),
    )


Measured = tuple[dict[str, Estimate], dict[str, float]]


def _of_all_parts(rows: MonitoredRows, inspection: Inspection) -> Measured:
    task, counted = rows.model.task, np.flatnonzero(inspection.counted)
    y, predictions = rows.y[counted], rows.predictions.take(counted)
    units, stands_for = rows.structure.units[counted], inspection.stands_for[counted]
    # Errors that have only now begun to persist are a change, and must not widen the intervals
    # that are to show it.
    record = rows.model.record
    if rows.structure.units_are_periods and (record is None or record.errors_persist):
        units = independent_periods(units, task.ideal(y) - predictions.scores)
    metrics = Bootstrap(task, y, units, predictions, stands_for=stands_for)
    plant = Bootstrap(
        task, y, units, predictions, measure=rows.plant_figures, stands_for=stands_for
    ).estimates()
    if coverage := plant.get("interval_coverage"):
        # The bootstrap knows no larger error than it has seen.
        least = proportion(np.floor(coverage.value * len(y)), len(y)).low
        plant["interval_coverage"] = replace(coverage, low=min(coverage.low, least))
    counts = {name: value for name, value in metrics.values().items() if name in COUNTS}
    estimates = {
        name: estimate
        for name, estimate in metrics.estimates().items()
        if _is_defined(name, y, counts)
    }
    return estimates | {
        name: plant[name] for name in LABELLED_PLANT_FIGURES if name in plant
    }, counts


def _is_defined(metric: str, y: np.ndarray, counts: dict[str, float]) -> bool:
    """A month without a defect has no recall, and one without a flag no precision."""
    among = {
        "recall": ("tp", "fn"),
        "escape_rate": ("tp", "fn"),
        "precision": ("tp", "fp"),
        "false_call_rate": ("fp", "tn"),
    }
    if counts and metric in among:
        return any(counts[name] for name in among[metric])
    if counts and metric in NEED_A_DEFECT:
        return bool(counts["tp"] + counts["fn"] and counts["fp"] + counts["tn"])
    return metric in DEFINED_FOR_ONE_OUTCOME or len(np.unique(y)) > 1


def _of_the_flags(rows: MonitoredRows, inspection: Inspection) -> Measured:
    if not rows.model.operating_point:
        return {}, {}
    flagged = np.flatnonzero(inspection.counted & inspection.sent & rows.predictions.flagged)
    if len(flagged) < MIN_LABELS:
        return {}, {}
    y, units = rows.y[flagged], rows.structure.units[flagged]
    bootstrap = Bootstrap(rows.model.task, y, units, rows.predictions.take(flagged))
    caught = float(rows.is_bad[flagged].sum())
    counts = {"tp": caught, "fp": len(y) - caught}
    return {"precision": bootstrap.estimates()["precision"]}, counts


def _escapes(rows: MonitoredRows, inspection: Inspection) -> Escapes | None:
    inspected = inspection.counted & ~inspection.sent
    if not (rows.model.operating_point and inspected.any()):
        return None
    return Escapes(inspection.skipped, int(inspected.sum()), int(rows.is_bad[inspected].sum()))


def _by_period(rows: MonitoredRows, inspection: Inspection) -> pd.DataFrame:
    """An audit has too few rows in a period to show anything."""
    if inspection.coverage != "even":
        return pd.DataFrame(columns=["period"])
    order = rows.structure.order[inspection.counted[rows.structure.order]]
    errors = rows.model.task.kinds_of_error(rows.y[order], rows.scores[order], rows.model.threshold)
    periods = rows.structure.periods.iloc[order].to_numpy()
    return pd.DataFrame(errors).groupby(periods, sort=False).mean().reset_index(names="period")
