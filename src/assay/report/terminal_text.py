"""The lines that a run prints, each a label and its text."""

from pathlib import Path
from typing import Any

from assay.errors import quoted
from assay.model.study import DataReview
from assay.tables.ingest import TypedTable
from assay.wording import counted

Lines = list[tuple[str, str]]


def decisions(typed: TypedTable) -> Lines:
    schema = typed.schema
    task = {
        "binary": f"binary, catching {quoted(schema.labels[-1:])}",
        "multiclass": f"{len(schema.labels)} classes",
        "regression": "regression",
    }[schema.task]
    numbers = [column.name for column in schema.features if column.kind == "number"]
    categories = [column.name for column in schema.features if column.kind == "category"]
    lines = [
        ("Table", f"{typed.name}, {counted(typed.first_test_row or len(typed.rows), 'row')}"),
        ("Target", f'"{schema.target.name}": {task}'),
        ("Numbers", quoted(numbers, 6)),
        ("Category", quoted(categories, 6)),
    ]
    for label, role in [
        ("Group", "group"),
        ("Time", "time"),
        ("ID", "id"),
        ("Not used", "unusable"),
    ]:
        columns = schema.with_role(role)  # type: ignore[arg-type]
        listed = [f'"{column.name}" ({column.reason})' for column in columns[:4]]
        lines.append(
            (label, ", ".join(listed) + f" and {len(columns) - 4} more" * (len(columns) > 4))
        )
    lines += [("Note", finding.message) for finding in typed.findings if finding.severity == "note"]
    return [(label, text) for label, text in lines if text]


def split(review: DataReview) -> Lines:
    parts, folds = review.split.table["part"].value_counts(), len(review.audit) - 2
    text = f"{review.split.method}: {parts['train']:,} training rows in {counted(folds, 'fold')}"
    excluded = f", {parts['excluded']:,} left out" if "excluded" in parts else ""
    return [("Split", f"{text}, {parts['test']:,} test rows{excluded}")]


def summary(meta: dict[str, Any], report: Path) -> Lines:
    version, failures = meta["version"], [c["message"] for c in meta["gate"] if not c["passed"]]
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


def predicted(rows: int, flagged: int, path: Path) -> Lines:
    return [
        ("Scored", f"{counted(rows, 'row')}, {flagged:,} of them flagged or unfamiliar"),
        ("Wrote", str(path)),
    ]


def monitored(found: dict[str, Any], folder: Path) -> Lines:
    alarms = [("Alarm", alarm["message"]) for alarm in found["alarms"][:10]]
    checked = (
        f"{counted(found['rows'], 'row')} of {found['table']}: "
        f"{counted(len(found['alarms']), 'alarm')}"
    )
    return [("Checked", checked), *alarms, ("Report", str(folder / "monitor.html"))]
