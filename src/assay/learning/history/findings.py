"""What a reader should know about the history that a model uses."""

import numpy as np
import pandas as pd

from assay.errors import quoted
from assay.signals.history import HistoryFeatures
from assay.tables.findings import SPLIT_FLATTERS, SPLIT_TRUSTED, Finding
from assay.tables.splitting.subsets import Split, Subset
from assay.text.wording import as_flags, counted

MAX_DELAYS_NAMED = 6
MOSTLY_TIED, OFTEN, RARELY = 0.4, 0.25, 0.05  # shares of the rows


def history_findings(
    history: HistoryFeatures, split: Split, train: Subset, *, is_trusted: bool
) -> list[Finding]:
    findings = [Finding("history", describe_history(history), list(history.delays), "note")]
    findings += _unnamed_unit(history, train)
    if not train.ordered and (split.method != "grouped" or _groups_alternate(history, train)):
        shared = "This split parts neighbours that share their history, and so it flatters."
        remedy = "Use --split time, or --group with the column of --unit."
        if is_trusted:
            findings.append(Finding(SPLIT_TRUSTED, f"{shared} You have vouched for it."))
        else:
            findings.append(Finding(SPLIT_FLATTERS, f"{shared} {remedy}", severity="blocking"))
    return findings


def _groups_alternate(history: HistoryFeatures, train: Subset) -> bool:
    """Groups such as products may take turns on one machine, and so share its history."""
    rows = train.table.rows.sort_index()
    keys = [name for name in (history.unit, history.time) if name]
    in_order = rows.sort_values(keys, kind="stable").index if keys else rows.index
    groups = pd.Series(train.units, train.table.rows.index)[in_order].to_numpy()
    return bool(np.mean(groups[1:] != groups[:-1]) > OFTEN)


def _unnamed_unit(history: HistoryFeatures, train: Subset) -> list[Finding]:
    rows, time = train.table.rows, history.time
    if history.unit or time is None or rows[time].duplicated().mean() < MOSTLY_TIED:
        return []
    for column in train.table.schema.columns:
        values = rows.get(column.name)
        is_few = values is not None and values.nunique() <= 2 * len(rows) / rows[time].nunique()
        if (
            is_few
            and column.role != "target"
            and rows.duplicated([time, column.name]).mean() < RARELY
        ):
            message = (
                f'Each time occurs once for each "{column.name}", and all share one history. If '
                f"they are separate machines, use `{as_flags('--unit', [column.name])}`."
            )
            return [Finding("history_without_unit", message, [column.name])]
    return []


def describe_history(history: HistoryFeatures) -> str:
    words = f"A row uses up to {counted(history.rows_needed, 'earlier row')}"
    if history.unit:
        words += f' of its "{history.unit}"'
    if history.uses_the_start:
        words += ", and the first ones too"
    words += f", in the order of {quoted([history.time]) if history.time else 'the file'}."
    delays = [
        f"{name}, about {counted(rows, 'sample')} earlier" for name, rows in history.delays.items()
    ]
    return f"{words} Delays found: {'; '.join(delays[:MAX_DELAYS_NAMED])}." if delays else words
