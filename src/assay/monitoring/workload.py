"""The shares of rows that are flagged and unfamiliar, against the model's usual ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.model.shifts import why_unfamiliar
from assay.monitoring.rows import MonitoredRows
from assay.statistics.bootstrap import Estimate
from assay.statistics.control_chart import p_chart
from assay.tables.splitting.units import effective_rows

UNFAMILIAR_RISE = 0.03
NOTABLE_ODDS_RATIO = 1.5


@dataclass(frozen=True)
class UnfamiliarShare:
    share: float
    in_training: float
    p_value: float
    has_risen: bool
    causes: dict[str, str]  # by column


@dataclass(frozen=True)
class FlagChart:
    of: str  # flagged or unfamiliar
    figure: str
    share: Estimate
    usual: Estimate | None  # a model of format 1 does not know its own
    periods: pd.DataFrame
    has_moved: bool  # in all periods together


def unfamiliar_share(rows: MonitoredRows, risk: float) -> UnfamiliarShare:
    reference, record = rows.model.reference.unfamiliar, rows.model.record
    share, usual = float(rows.unfamiliar.mean()), 1 - float(reference.shares[0])
    p_value = reference.compare(rows.unfamiliar.astype(float), rows.structure.units).p_value
    known = max(usual, record.usual("unfamiliar_share").value) if record else usual
    has_risen = share > max(2 * known, known + UNFAMILIAR_RISE) and p_value < risk
    model = rows.model
    causes = why_unfamiliar(
        model.schema, model.reference, model.novelty, rows.x, rows.unfamiliar, UNFAMILIAR_RISE
    )
    return UnfamiliarShare(share, usual, p_value, has_risen, causes)


def flag_chart(rows: MonitoredRows, risk: float) -> FlagChart:
    task, record, order = rows.model.task, rows.model.record, rows.structure.order
    flags, name = rows.model.charted_rows(rows.predictions), task.charted_figure
    share = rows.workload[name]
    usual = Estimate(record.usual(name).value, *record.widest(name)) if record else None
    centre = usual or Estimate(share.value, share.value, share.value)
    periods = p_chart(
        flags[order], rows.structure.periods.iloc[order], centre, risk, _design_effect(rows)
    )
    if not task.has_threshold:
        # Few unfamiliar rows are no fault, and many in all periods have an alarm of their own.
        periods["lower"] = 0.0
        periods["outside"] &= periods["rate"] > periods["centre"]
    has_moved = task.has_threshold and _are_apart(share, centre)
    return FlagChart(task.charted, name, share, usual, periods, has_moved)


def _design_effect(rows: MonitoredRows) -> float:
    """One table has too few lots to show how much they usually differ."""
    structure, record = rows.structure, rows.model.record
    if record is None:
        return 1
    lots_in_periods = structure.periods.groupby([structure.units, structure.periods]).ngroup()
    return len(rows.x) / effective_rows(lots_in_periods.to_numpy(), record.flag_correlation)


def _are_apart(share: Estimate, usual: Estimate) -> bool:
    lower, higher = sorted([share, usual], key=lambda each: each.value)
    odds = np.array([higher.value * (1 - lower.value), lower.value * (1 - higher.value)])
    return bool(lower.high < higher.low and odds[0] > NOTABLE_ODDS_RATIO * odds[1])
