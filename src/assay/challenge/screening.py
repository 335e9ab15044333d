"""Which rivals are worth a model's time, judged from the outcomes without fitting one."""

import numpy as np
import pandas as pd

from assay.challenge.layouts import Layout, are_the_same, spans_periods
from assay.challenge.likeness import Likeness, Outcomes, are_parts, has_steady_trend
from assay.challenge.probe import Probe
from assay.challenge.suggestions import MIN_SERIAL, Suggestion
from assay.tables import patterns
from assay.tables.typing.roles import NEARLY_FULL, is_whole
from assay.tables.typing.typed_table import TypedTable

MAX_GROUPINGS, MAX_ORDERS = 3, 2  # that are tried at a time
CERTAIN = Likeness(correlation=1, error=0, share=1)


class Screen:
    def __init__(self, table: TypedTable, probe: Probe, equipment: list[np.ndarray]) -> None:
        self.table, self.targets = table, probe.targets
        self.outcomes = Outcomes(probe.targets, probe.linear_inputs(), equipment)

    def likeliest(self, rivals: list[Suggestion], layout: Layout) -> list[Suggestion]:
        shares = {each: self.likeness(each, layout).share for each in rivals}
        # Rounded, so that of equal rivals the first in the list wins.
        ranked = sorted(filter(shares.get, rivals), key=lambda each: -round(shares[each], 2))
        groupings = _distinct([each for each in ranked if not each.rival.is_order], MAX_GROUPINGS)
        # A lot's number can be tried as an order once its rows stay together.
        grouped_by = {each.rival.column for each in groupings} - {None}
        orders = [e for e in ranked if e.rival.is_order and e.rival.column not in grouped_by]
        return groupings + _distinct(orders, MAX_ORDERS)

    def likeness(self, each: Suggestion, layout: Layout) -> Likeness:
        """None at all for a rival that is not worth a try."""
        rival, keys, (units, moments, _) = each.rival, each.keys, layout
        if rival.is_order:
            is_a_measurement = each.is_doubtful and not self.outcomes.wander_along(keys)
            alike = Likeness() if is_a_measurement else self.outcomes.along(keys, units)
        elif rival.kind == "fault_twins":
            alike = CERTAIN
        elif each.recurs or (moments is not None and patterns.recur(keys, moments)):
            alike = CERTAIN if are_parts(keys, self.table.y, self.targets) else Likeness()
        elif rival.column or rival.kind == "serial":
            alike = self.outcomes.in_groups(keys, units, self._numbers(each))
        elif moments is None or not spans_periods(keys, moments):
            alike = self.outcomes.beyond_a_line(keys, units)
        else:
            alike = Likeness()
        return Likeness() if alike.share and layout.has_already(each) else alike

    def is_a_quantity(self, each: Suggestion) -> bool:
        """Whether the rival's column says something about rows with new values of it, too."""
        if (name := each.rival.column) is None or self.table.rows[name].dtype.kind == "M":
            return False
        cells = self.table.rows[name]
        if each.rival.is_order:
            values = pd.to_numeric(cells.astype(object), errors="coerce").to_numpy(float)
            return bool(np.isfinite(values).mean() > NEARLY_FULL) and has_steady_trend(
                values, self.targets
            )
        if cells.dtype.kind != "f":
            return False
        counts_up = patterns.evenly_spaced(cells.to_numpy()) or patterns.file_follows(
            cells.to_numpy()
        )
        return not (is_whole(cells) and (counts_up or cells.min() >= MIN_SERIAL))

    def _numbers(self, each: Suggestion) -> np.ndarray | None:
        cells = self.table.rows[each.rival.columns[0]]
        return cells.to_numpy() if cells.dtype.kind == "f" else None


def _distinct(rivals: list[Suggestion], most: int) -> list[Suggestion]:
    chosen: list[Suggestion] = []
    for each in rivals:
        if len(chosen) < most and not any(are_the_same(each, other) for other in chosen):
            chosen.append(each)
    return chosen
