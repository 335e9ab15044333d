"""Converting columns to their types, and counting whatever that changes."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa

from assay.errors import quoted
from assay.parameters.sections import ReadingSettings
from assay.tables.findings import Finding
from assay.tables.formats.layout import RawTable
from assay.tables.typing.cells import as_category
from assay.tables.typing.dates import is_day_first, read_dates
from assay.tables.typing.numbers import NumberReader
from assay.tables.typing.schema import Kind
from assay.text.names import GAPS, POSSIBLE_GAPS, tidy

MAX_NAMED = 10  # columns in one finding


class ColumnConverter:
    """Types the columns of the training file and the user's test file as one table."""

    def __init__(
        self, files: list[RawTable], reading: ReadingSettings, kinds: dict[str, Kind]
    ) -> None:
        self.files = files
        numeric = [name for name, kind in kinds.items() if kind == "number"]
        self.readers = [NumberReader(file, numeric, reading.decimal) for file in files]
        self.day_first = reading.day_first
        self.tolerated: dict[str, list[str]] = {}
        self.changes: dict[str, list[str]] = {}

    def cells(self, name: str) -> pd.Series:
        return pd.concat([file.cells[name] for file in self.files], ignore_index=True)

    def typed_columns(self, kinds: dict[str, Kind]) -> dict[str, pd.Series]:
        """Numbers go on several threads. Dates go in turn, as one may settle the next's order."""
        numeric = [name for name, kind in kinds.items() if kind == "number"]
        with ThreadPoolExecutor(pa.cpu_count()) as threads:
            numbers = threads.map(self._numbers, numeric)
            typed = {
                name: self._typed(name, kind) for name, kind in kinds.items() if kind != "number"
            }
            typed.update(zip(numeric, numbers, strict=True))
        return {name: typed[name] for name in kinds}

    def _typed(self, name: str, kind: Kind) -> pd.Series:
        return self._dates(name) if kind == "date" else as_category(self.cells(name))

    def _numbers(self, name: str) -> pd.Series:
        parts = [reader.read(name) for reader in self.readers]
        values = parts[0].values
        if len(parts) > 1:
            values = np.concatenate([part.values for part in parts])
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
            named, others = changed[:MAX_NAMED], changed[MAX_NAMED:]
            sentences = [f'"{name}": {", ".join(self.changes[name])}.' for name in named]
            if others:
                sentences.append(f"So have {len(others)} more columns.")
            sentences.append("Correct the file if that is not what they mean.")
            found.append(Finding("values_coerced", " ".join(sentences), changed))
        return found
