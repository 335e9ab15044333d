"""From raw cells to a typed table and its schema."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from assay.errors import AssayError, quoted
from assay.parameters import Ingestion, Reading
from assay.storage import stored
from assay.tables.cells import as_category, as_text, infer_kind
from assay.tables.dates import is_day_first, read_dates
from assay.tables.derived import derive
from assay.tables.findings import Finding
from assay.tables.layout import RawTable
from assay.tables.limits import FEWEST_ROWS
from assay.tables.names import GAPS, POSSIBLE_GAPS, find_column, match_headers, tidy
from assay.tables.numbers import NumberReader
from assay.tables.roles import infer_roles, named_roles
from assay.tables.schema import Column, Kind, Role, Schema
from assay.tables.targets import TaskName, choose_classes, infer_task


@stored
@dataclass(frozen=True)
class TypedTable:
    """Every column of the table, typed. The index counts rows on through a user's test table."""

    rows: pd.DataFrame
    schema: Schema
    name: str
    digests: list[str]  # of the table's file, and of the test table's if there is one
    first_test_row: int | None
    findings: list[Finding]

    @cached_property
    def x(self) -> np.ndarray:
        return self.schema.matrix(RawTable(self.rows))

    @cached_property
    def y(self) -> np.ndarray:
        return self.schema.targets(RawTable(self.rows))

    def take(self, places: np.ndarray) -> "TypedTable":
        return replace(self, rows=self.rows.iloc[places])


class _Typist:
    """Types the columns of the training file and the user's test file as one table."""

    def __init__(self, files: list[RawTable], reading: Reading, kinds: dict[str, Kind]) -> None:
        self.files, self.reading, self.name = files, reading, files[0].name
        numeric = [name for name, kind in kinds.items() if kind == "number"]
        self.readers = [NumberReader(file, numeric, reading.decimal) for file in files]
        self.day_first = reading.day_first
        self.tolerated: dict[str, list[str]] = {}
        self.changes: dict[str, list[str]] = {}

    def cells(self, name: str) -> pd.Series:
        return pd.concat([file.cells[name] for file in self.files], ignore_index=True)

    def typed_columns(self, kinds: dict[str, Kind]) -> dict[str, pd.Series]:
        """Numbers go on several threads. Dates go in turn, as one may settle the next's order."""
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            numbers = {n: pool.submit(self._numbers, n) for n in kinds if kinds[n] == "number"}
            others = {n: self._typed(n, kinds[n]) for n in kinds if n not in numbers}
            return {n: numbers[n].result() if n in numbers else others[n] for n in kinds}

    def _typed(self, name: str, kind: Kind) -> pd.Series:
        return self._dates(name) if kind == "date" else as_category(self.cells(name))

    def _numbers(self, name: str) -> pd.Series:
        parts = [reader.read(name) for reader in self.readers]
        values = np.concatenate([part.values for part in parts]) if parts[1:] else parts[0].values
        if any(len(part.unreadable) for part in parts):
            odd = pd.concat([part.unreadable for part in parts])
            self.tolerated[name] = sorted({tidy(text).casefold() for text in odd.unique()})
            self._count(name, len(odd), f"such as {quoted(odd.iloc[:1])} read as empty")
        self._count(name, sum(part.limits for part in parts), "with < or > read as their limit")
        self._count(name, np.isinf(values).sum(), "infinite or beyond 1e30, learned from as empty")
        return pd.Series(values, copy=False)

    def _dates(self, name: str) -> pd.Series:
        parts = []
        for file in self.files:
            cells = file.cells[name]
            day_first = is_day_first(cells, name, file.name, self.day_first)
            self.day_first = self.day_first if day_first is None else day_first
            parts.append(read_dates(cells, day_first))
            odd = as_category(cells[parts[-1].isna()], GAPS + POSSIBLE_GAPS).dropna()
            self._count(name, len(odd), f"such as {quoted(odd.iloc[:1])} read as no date")
        return pd.concat(parts, ignore_index=True)

    def _count(self, name: str, count: int, what: str) -> None:
        if count:
            self.changes.setdefault(name, []).append(f"{count:,} value(s) {what}")

    def findings(self, used: list[str]) -> list[Finding]:
        found = [
            Finding("layout", f"{file.name}: {' '.join(file.notes)}", severity="note")
            for file in self.files
            if file.notes
        ]
        changed = [name for name in used if name in self.changes]
        if changed:
            shown = [f'"{name}": {", ".join(self.changes[name])}.' for name in changed[:10]]
            more = f" So have {len(changed) - 10} more columns." * (len(changed) > 10)
            message = f"{' '.join(shown)}{more} Correct the file if that is not what they mean."
            found.append(Finding("values_coerced", message, changed))
        return found


def ingest(
    table: RawTable, test: RawTable | None, reading: Reading, settings: Ingestion
) -> TypedTable:
    headers = table.cells.columns.tolist()
    if settings.target is None:
        raise AssayError(f"Name the target with --target. {table.name} has {quoted(headers, 14)}.")
    target = find_column(settings.target, headers, table.name, "--target")
    named = named_roles(settings, target, headers, table.name)
    kinds = {name: infer_kind(name, table.cells[name]) for name in headers}
    if settings.positive or settings.task in ("binary", "multiclass"):
        kinds[target] = "category"
    elif len(values := table.cells[target].drop_duplicates()) <= FEWEST_ROWS:
        # A sample may miss a rare label such as X among 0, 1 and 2.
        kinds[target] = infer_kind(target, values)
    for name in settings.categories:
        kinds[find_column(name, headers, table.name, "ingestion.categories")] = "category"
    for name, role in named.items():
        if role in ("id", "group", "unusable") and kinds[name] != "number":
            kinds[name] = "category"

    files = [table] if test is None else [table, _aligned(test, headers)]
    typist = _Typist(files, reading, kinds)
    typed = typist.typed_columns(kinds)
    own_rows = {name: values.iloc[: len(table.cells)] for name, values in typed.items()}
    task = _check_target(target, own_rows[target], kinds[target], settings, table.name)
    labels: list[str] = []
    class_of_level: list[int] = []
    if task != "regression":
        kinds[target], typed[target] = "category", _as_labels(typed[target])
        counts = typed[target].iloc[: len(table.cells)].value_counts(sort=False)
        if task == "binary" and len(new := counts.index[counts == 0]):
            raise AssayError(
                f'"{target}" has {quoted(new)} only in the test table. Spell its labels as in '
                f"{table.name}."
            )
        labels, class_of_level = choose_classes(target, counts, task, settings.positive)

    columns = []
    for name, (role, reason) in infer_roles(own_rows, kinds, named, settings).items():
        kind = kinds[name]
        _check_kind(name, kind, role)
        if role in ("id", "group"):
            kind, typed[name] = "text", as_text(typist.cells(name))
        has_levels = kind == "category" and role != "unusable"
        levels = typed[name].cat.categories.tolist() if has_levels else []
        columns.append(Column(name, kind, role, reason, levels, typist.tolerated.get(name, [])))
    for name, formula in settings.derived.items():
        columns.append(_derived_column(name, formula, columns))
    decimal = reading.decimal or min(typist.readers[0].marks_used, default=None)
    schema = Schema(
        columns, task, labels, class_of_level, table.delimiter, decimal, typist.day_first
    )
    if not schema.inputs:
        raise AssayError(
            f"{table.name} has no column to learn from: each is an ID, a date, constant or "
            "dropped. Add measurements, or use a column anyway with --keep."
        )
    used = [column.name for column in schema.with_role("feature", "target", "time")]
    if test is not None:
        _check_test_columns(test, [name for name in used if name in headers])
    return TypedTable(
        rows=pd.DataFrame(typed, copy=False),
        schema=schema,
        name=table.name,
        digests=[file.digest for file in files],
        first_test_row=None if test is None else len(table.cells),
        findings=typist.findings(used),
    )


def _aligned(test: RawTable, headers: list[str]) -> RawTable:
    matches = match_headers(headers, test.cells.columns)
    cells = test.cells.rename(columns={theirs: ours for ours, theirs in matches.items()})
    absent = pd.Series(index=cells.index, dtype="str")
    return replace(test, cells=pd.DataFrame({name: cells.get(name, absent) for name in headers}))


def _check_test_columns(test: RawTable, needed: list[str]) -> None:
    if test.cells.empty:
        raise AssayError(f"The test table {test.name} has no rows. Add some, or leave out --test.")
    present = match_headers(needed, test.cells.columns)
    if missing := [name for name in needed if name not in present]:
        raise AssayError(
            f"The test table {test.name} lacks {quoted(missing)}. It needs the training table's "
            "features, time and target."
        )


def _as_labels(values: pd.Series) -> pd.Series:
    labels = as_category(values)
    shares = labels.value_counts(normalize=True)
    # A few dashes among real labels mark rows that were never judged.
    dashes = [level for level in POSSIBLE_GAPS[:-1] if shares.get(level, 1) < 0.2]
    return labels.cat.remove_categories(dashes if len(shares) > 2 else [])


def _check_target(
    name: str, values: pd.Series, kind: Kind, given: Ingestion, table: str
) -> TaskName:
    if values.count() < FEWEST_ROWS:
        raise AssayError(
            f'{table} has {values.count()} rows with a value for "{name}", and a model that can '
            f"be tested needs at least {FEWEST_ROWS}. Add rows, or check --target."
        )
    if values.nunique() < 2:
        raise AssayError(
            f'Every row of {table} has {quoted(values.dropna().iloc[:1])} for "{name}", so there '
            "is nothing to learn. Add rows with another outcome, or check --target."
        )
    task = given.task or infer_task(name, values, given.positive)
    if kind == "date" or (task == "regression" and kind != "number"):
        raise AssayError(
            f'The target "{name}" holds values such as {quoted(values.dropna().iloc[:1])}, which '
            f"do not suit a {task} task. Check --target and --task."
        )
    if given.positive and task != "binary":
        raise AssayError(f"--positive is for binary tasks, not for {task}. Leave one of them out.")
    return task


def _check_kind(name: str, kind: Kind, role: Role) -> None:
    if role == "time" and kind == "category":
        raise AssayError(f'--time "{name}" holds neither dates nor numbers. Name another column.')
    if role == "feature" and kind == "date":
        raise AssayError(f'--keep "{name}" holds dates, which are no feature. Use --time instead.')


def _derived_column(name: str, formula: str, columns: list[Column]) -> Column:
    if match_headers([name], [column.name for column in columns]):
        raise AssayError(f'The table already has "{name}". Rename it in ingestion.derived.')
    sources = [c.name for c in columns if c.role == "feature" and c.kind == "number"]

    def check_source(source: str) -> np.ndarray:
        find_column(source, sources, "The list of numeric features", f"ingestion.derived.{name}")
        return np.ones(1)

    derive(name, formula, check_source, rows=1)
    return Column(name, "number", "feature", "derived", formula=formula)
