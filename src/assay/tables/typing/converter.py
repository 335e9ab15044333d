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
from assay.tables.typing.gap_codes import find_gap_codes, without_codes
from assay.tables.typing.numbers import NumberReader
from assay.tables.typing.schema import Kind
from assay.text.names import GAPS, POSSIBLE_GAPS, tidy
from assay.text.wording import counted

MAX_NAMED = 10  # columns in one finding


class ColumnConverter:
    """Types the columns of the training file and the user's test file as one table."""

    def __init__(
        self,
        files: list[RawTable],
        reading: ReadingSettings,
        kinds: dict[str, Kind],
        named_codes: dict[str, list[float]],
    ) -> None:
        self.files = files
        numeric = [name for name, kind in kinds.items() if kind == "number"]
        self.readers = [NumberReader(file, numeric, reading.decimal) for file in files]
        self.day_first = reading.day_first
        self.named_codes = named_codes
        self.gap_codes: dict[str, list[float]] = {}
        self.coded_cells: dict[str, int] = {}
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
        if kind == "date":
            return self._dates(name)
        return as_category(self.cells(name), deciding_rows=len(self.files[0].cells))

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
        codes = self.named_codes.get(name)
        self.gap_codes[name] = find_gap_codes(parts[0].values) if codes is None else codes
        readings = without_codes(values, self.gap_codes[name])
        if codes is None and self.gap_codes[name]:
            self.coded_cells[name] = int(np.isnan(readings).sum() - np.isnan(values).sum())
        return pd.Series(readings, copy=False)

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
        if coded := [name for name in used if name in self.coded_cells]:
            found.append(self._codes_found(coded))
        return found

    def _codes_found(self, names: list[str]) -> Finding:
        listed = [
            f'{" and ".join(f"{code:.10g}" for code in self.gap_codes[name])} in "{name}" '
            f"({counted(self.coded_cells[name], 'cell')})"
            for name in names[:MAX_NAMED]
        ]
        if others := names[MAX_NAMED:]:
            listed.append(f"and some in {counted(len(others), 'more column')}")
        message = (
            f'These lie far outside all other values, and are taken to mean "no reading": '
            f"{', '.join(listed)}. The model treats them as gaps in new rows too. For a column "
            "in which they are readings, give an empty list under ingestion.gap_codes."
        )
        return Finding("gap_codes", message, names)
