"""The lines that a run prints, each a label and its text."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from assay.errors import quoted
from assay.improvement.what_if import Tally
from assay.tables.checks.review import DataReview
from assay.tables.findings import Finding
from assay.tables.typing.schema import Column, Role
from assay.tables.typing.typed_table import TypedTable
from assay.text.wording import counted, percent, resolved

Lines = list[tuple[str, str]]


MAX_NAMED, MAX_EXPLAINED, MAX_ALARMS = 6, 4, 10
NOTE_LABELS = {"join": "Join", "curves": "Curves", "history": "History"}
ROLE_LABELS: dict[Role, str] = {
    "group": "Group",
    "time": "Time",
    "id": "ID",
    "unusable": "Not used",
}


def decisions(typed: TypedTable) -> Lines:
    schema = typed.schema
    numbers = [c.name for c in schema.features if c.kind == "number" and not c.is_from_curves]
    categories = [column.name for column in schema.features if column.kind == "category"]
    lines = [
        ("Table", f"{typed.name}, {counted(typed.first_test_row or len(typed.rows), 'row')}"),
        ("Target", f'"{schema.target.name}": {schema.task.description}'),
        ("Numbers", quoted(numbers, most=MAX_NAMED)),
        ("Category", quoted(categories, most=MAX_NAMED)),
    ]
    lines += [(label, _with_reasons(schema.with_role(role))) for role, label in ROLE_LABELS.items()]
    lines += _noted(typed.findings)
    return [(label, text) for label, text in lines if text]


def _noted(findings: Iterable[Finding]) -> Lines:
    """Warnings wait for the summary."""
    noted = [finding for finding in findings if finding.severity == "note"]
    return [(NOTE_LABELS.get(finding.code, "Note"), finding.message) for finding in noted]


def _with_reasons(columns: list[Column]) -> str:
    shown, others = columns[:MAX_EXPLAINED], columns[MAX_EXPLAINED:]
    listed = ", ".join(f'"{column.name}" ({column.reason})' for column in shown)
    return f"{listed} and {len(others)} more" if others else listed


def notes(messages: Iterable[str]) -> Lines:
    return [("Note", message) for message in messages]


def split(review: DataReview) -> Lines:
    parts, folds = review.split.table["part"].value_counts(), review.split.table["fold"].nunique()
    text = f"{review.split.method}: {parts['train']:,} training rows in {counted(folds, 'fold')}"
    excluded = f", {parts['excluded']:,} left out" if "excluded" in parts else ""
    history = _noted(finding for finding in review.findings if finding.code == "history")
    return [("Split", f"{text}, {parts['test']:,} test rows{excluded}"), *history]


def summary(meta: dict[str, Any], report: Path) -> Lines:
    version = meta["version"]
    failures = [check["message"] for check in meta["gate"] if not check["passed"]]
    lines = [("", ""), *meta["summary"].items()]
    lines += [("Finding", f["message"]) for f in meta["findings"] if f["severity"] == "warning"]
    lines += [("Gate", message) for message in failures]
    stays = (
        f"Version {meta['champion']} stays the champion."
        if meta["champion"]
        else "There is no champion yet."
    )
    if meta["promoted"]:
        outcome = "is the champion."
    elif failures:
        outcome = f"is registered, but not promoted. {stays}"
    else:
        outcome = f"passed the gate. {stays} `assay promote {version}` puts it to use."
    lines.append(("Version", f'{version} of "{meta["name"]}" {outcome}'))
    return [*lines, ("Report", str(report))]


def unregistered(failures: list[str]) -> Lines:
    gate = [("Gate", message) for message in failures or ["It passed every check."]]
    return [*gate, ("Version", "None was registered. Add the registration stage for that.")]


def predicted(rows: int, flagged: int, audited: int, path: Path) -> Lines:
    scored = f"{counted(rows, 'row')}, {flagged:,} of them flagged or unfamiliar"
    if audited:
        scored += f", and {audited:,} of the others drawn for the audit"
    return [("Scored", scored), ("Wrote", str(path))]


def what_if(tally: Tally, path: Path) -> Lines:
    lines = [("Scored", f"{counted(tally.rows, 'row')}, before and after")]
    for name, means in tally.means.items():
        change = " to ".join(resolved(mean, abs(means[1] - means[0])) for mean in means)
        if name in ("score", "review"):
            lines.append((name.capitalize(), "mean {} to {}".format(*map(percent, means))))
        elif name == "prediction":
            lines.append(("Estimate", f"mean {change}"))
        elif not re.fullmatch("score_.*|lower|upper|unfamiliar", name):
            lines.append(("Set", f'"{name}": mean {change}'))
    if tally.relabelled is not None:
        lines.append(("Changed", f"the prediction of {counted(tally.relabelled, 'row')}"))
    if tally.leaving:
        caution = (
            f"The change takes {counted(tally.leaving, 'row')} out of the data, where the model "
            "can only guess (leaves_data). If another column follows from those that you set, "
            "set it too, or train with it in ingestion.derived."
        )
        lines.append(("Caution", caution))
    return [*lines, ("Wrote", str(path))]


def window(found: dict[str, Any], folder: Path) -> Lines:
    return [*found["summary"].items(), ("Report", str(folder / "window.html"))]


def monitored(found: dict[str, Any], folder: Path) -> Lines:
    alarms = [("Alarm", alarm["message"]) for alarm in found["alarms"][:MAX_ALARMS]]
    return [
        *found["summary"].items(),
        *notes(found["notes"]),
        *alarms,
        ("Report", str(folder / "monitor.html")),
    ]
