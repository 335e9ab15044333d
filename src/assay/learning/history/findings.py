"""What a reader should know about the history that a model uses."""

from assay.errors import quoted
from assay.signals.history import HistoryFeatures
from assay.tables.findings import SPLIT_FLATTERS, SPLIT_TRUSTED, Finding
from assay.tables.splitting.subsets import Split, Subset
from assay.text.wording import counted

MAX_DELAYS_NAMED = 6


def history_findings(
    history: HistoryFeatures, split: Split, train: Subset, *, is_trusted: bool
) -> list[Finding]:
    findings = [Finding("history", describe_history(history), list(history.delays), "note")]
    if not train.ordered and split.method != "grouped":
        shared = "This split parts neighbours that share their history, and so it flatters."
        remedy = "Use --split time, or --group with the column of --unit."
        if is_trusted:
            findings.append(Finding(SPLIT_TRUSTED, f"{shared} You have vouched for it."))
        else:
            findings.append(Finding(SPLIT_FLATTERS, f"{shared} {remedy}", severity="blocking"))
    return findings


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
