"""Reading delimited text in chunks, with every cell kept as text."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import BinaryIO

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from assay.errors import AssayError
from assay.parameters.sections import ReadingSettings
from assay.tables.formats.layout import (
    HEAD_ROWS,
    Layout,
    find_layout,
    is_totals_row,
    without_empty_rows,
)
from assay.tables.limits import MAX_CELL_CHARACTERS, check_cell, check_columns
from assay.text.names import match_headers

DELIMITERS = ",;\t|"
SAMPLE_BYTES = 4 * 2**20
BLOCK_BYTES = 4 * 2**20
PADDED_CELLS = 500_000  # in one chunk


class _EndsEarlyError(Exception):
    """A row has fewer cells than the header, which Arrow cannot read."""


class DelimitedText:
    def __init__(self, file: BinaryIO, name: str, settings: ReadingSettings) -> None:
        self.file, self.name = file, name
        sample = file.read(SAMPLE_BYTES)
        self.encoding = self._encoding(sample, settings.encoding)
        text = sample.decode(self.encoding, errors="replace").removeprefix("\ufeff")
        self.delimiter = settings.delimiter or _find_delimiter(text, name)
        head_rows = HEAD_ROWS + (settings.header_row or 0)
        head, last_lines = _head(text, self.delimiter, head_rows, name)
        if head and re.fullmatch("sep=.?", self.delimiter.join(head[0]).strip()[:5]):
            head[0] = []
        self.layout: Layout = find_layout(head, name, settings.header_row)
        self.lines_above = last_lines[self.layout.first_data_row - 1]
        data = [row for row in head[self.layout.first_data_row :] if _has_text(row)]
        named = max(
            index + 1
            for index, header in enumerate(self.layout.headers)
            if header not in self.layout.unnamed
        )
        self.has_rows = bool(data)
        # Rows may end in more delimiters than the header does, or the header in more than they.
        widths = Counter(len(row) for row in data if len(row) >= named)
        self.width = widths.most_common(1)[0][0] if widths else named
        header_width = max(map(len, head[: self.layout.first_data_row]))
        overflows = any(len(row) > header_width and _has_text(row[named:]) for row in data)
        if (data and not widths) or overflows:
            raise self._ragged(next(row for row in data if len(row) != named), named)

    def _encoding(self, sample: bytes, named: str | None) -> str:
        if named:
            try:
                return codecs.lookup(named).name
            except LookupError:
                raise AssayError(f'"{named}" is no encoding. Correct reading.encoding.') from None
        # Plain ASCII tells nothing: the first umlaut may come a million rows down.
        while sample.isascii() and b"\0" not in sample:
            if not (block := self.file.read(SAMPLE_BYTES)):
                break
            sample = block
        if len(sample) == SAMPLE_BYTES and b"\0" not in sample:
            # The sample must not end inside a character.
            sample += self.file.readline(SAMPLE_BYTES)
        match = charset_normalizer.from_bytes(
            sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
        ).best()
        if match is None:
            raise self._undecodable()
        return codecs.lookup(match.encoding).name

    def chunks(self, *, at_once: bool = False, quoted: bool = True) -> Iterator[pd.DataFrame]:
        done = 0
        try:
            for chunk in self._even_chunks(at_once, quoted):
                done += len(without_empty_rows(chunk))
                yield chunk
        except _EndsEarlyError:
            yield from self._padded_chunks(skipping=done)

    def _padded_chunks(self, skipping: int) -> Iterator[pd.DataFrame]:
        """The slow way, for a tester that stops on failure and leaves out the last cells."""
        self.file.seek(0)
        lines = io.TextIOWrapper(self.file, self.encoding, newline="")
        reader = csv.reader(
            islice(lines, self.lines_above, None), delimiter=self.delimiter, strict=True
        )
        rows, short, last = islice(filter(_has_text, reader), skipping, None), 0, []
        try:
            while batch := list(islice(rows, PADDED_CELLS // self.width + 1)):
                for last in batch:
                    if not (1 < len(last) <= self.width or is_totals_row(last)):
                        raise self._ragged(last, self.width)
                    short += len(last) < self.width
                padded = [(row + [""] * self.width)[: self.width] for row in batch]
                yield pd.DataFrame(padded, columns=self.layout.headers[: self.width], dtype="str")
        except csv.Error as error:
            raise AssayError(
                f"{self.name} has a stray quote ({error}). Close or remove it."
            ) from None
        except UnicodeError:
            raise self._undecodable() from None
        finally:
            lines.detach()
        if short == 1 and len(last) < self.width:
            # Only its last row is short, so the file itself may have been cut.
            raise self._ragged(last, self.width)
        self.layout.notes.append(
            f"{short:,} row(s) end early, and their last cells are read as empty."
        )

    def _even_chunks(self, at_once: bool, quoted: bool) -> Iterator[pd.DataFrame]:
        names = self.layout.headers[: self.width]
        if not self.has_rows:
            yield pd.DataFrame(columns=names, dtype="str")
            return
        ragged: list[list[str]] = []

        def handle_other_width(row: pyarrow.csv.InvalidRow) -> str:
            cells = next(csv.reader([row.text], delimiter=self.delimiter), [])
            if is_totals_row(cells):
                self.layout.notes.append(f'Skipped the closing row "{row.text[:40]}".')
            elif _has_text(cells):
                ragged.append(cells)
                return "error"
            return "skip"

        options = (
            pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows=self.lines_above,
                encoding=self.encoding,
                block_size=BLOCK_BYTES,
                # A stream's threads read ahead, and would call into Python while it shuts down.
                use_threads=at_once,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.delimiter,
                newlines_in_values=quoted,
                invalid_row_handler=handle_other_width,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
        self.file.seek(0)
        try:
            if at_once:
                tables: Iterable[pa.Table] = [pyarrow.csv.read_csv(self.file, *options)]
            else:
                tables = map(pa.table, pyarrow.csv.open_csv(self.file, *options))
            for table in tables:
                for piece in (piece for column in table.columns for piece in column.chunks):
                    self._check_cells(piece)
                yield table.to_pandas()
        except (pa.ArrowInvalid, UnicodeError) as error:
            if ragged and 1 < len(ragged[0]) < self.width:
                raise _EndsEarlyError from None
            if ragged:
                raise self._ragged(ragged[0], self.width) from None
            if "straddl" in str(error):
                check_cell(self.name, BLOCK_BYTES)
            raise self._undecodable() from error

    def _check_cells(self, column: pa.Array) -> None:
        """A quote that is never closed makes one cell of all the rows after it."""
        characters = np.frombuffer(column.buffers()[2] or b"", np.uint8)
        if len(characters) > MAX_CELL_CHARACTERS:
            check_cell(self.name, pc.max(pc.binary_length(column)).as_py())
        if characters.min(initial=255) > ord("\r"):
            return  # no line break anywhere
        for cell in column.filter(pc.match_substring_regex(column, r"[\r\n]")).to_pylist():
            first, *later = cell.splitlines()
            rows = [line for line in later if line.count(self.delimiter) == self.width - 1]
            # In a narrow table, one line of prose may have that many commas by chance.
            tolerated = 1 if self.width < 4 else 0
            if self.width > 1 and len(rows) > tolerated:
                raise AssayError(
                    f"In {self.name}, the cell {first[:60]!r} runs on over whole rows, so its "
                    "quote is never closed. Close or remove that quote."
                )

    def _ragged(self, cells: list[str], width: int) -> AssayError:
        return AssayError(
            f"{self.name} has {width} columns, but this row has {len(cells)}: "
            f"{self.delimiter.join(cells)[:120]!r}. Correct or remove the row, or set "
            "reading.header_row or reading.delimiter."
        )

    def _undecodable(self) -> AssayError:
        return AssayError(
            f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252 throughout. Save it as CSV "
            "in UTF-8, or set reading.encoding."
        )


def open_text(
    file: BinaryIO, name: str, settings: ReadingSettings, columns: Sequence[str]
) -> DelimitedText:
    """The settings describe a plant's awkward export. A model takes a plain file as well."""
    describe_layout = settings.header_row or settings.delimiter or settings.encoding
    if columns and describe_layout:
        plain = ReadingSettings.automatic()
        if settings.encoding:
            plain = plain.model_copy(update={"encoding": "utf-8"})
        with suppress(AssayError, UnicodeError):
            text = DelimitedText(file, name, plain)
            if len(match_headers(columns, text.layout.headers)) == len(columns):
                if settings.encoding:
                    _check_utf8(file)
                return text
        file.seek(0)
    return DelimitedText(file, name, settings)


def _check_utf8(file: BinaryIO) -> None:
    file.seek(0)
    for text in codecs.iterdecode(iter(partial(file.read, BLOCK_BYTES), b""), "utf-8"):
        # UTF-16 and ISO 2022 can pass for UTF-8 that is full of control characters.
        if "\0" in text or "\x1b" in text:
            raise UnicodeError


def _has_text(cells: list[str]) -> bool:
    return any(cell.strip() for cell in cells)


def _head(text: str, delimiter: str, rows: int, name: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the line on which each ends: a quoted cell may span lines."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    head, last_lines = [], []
    try:
        for row in islice(reader, rows):
            check_columns(name, len(row))
            check_cell(name, max(map(len, row), default=0))
            head.append(row)
            last_lines.append(reader.line_num)
    except csv.Error:
        check_cell(name, csv.field_size_limit())
    return head, last_lines


def _find_delimiter(text: str, name: str) -> str:
    """Excel's `sep=` line, else the one that cuts the most rows into the same number of cells."""
    if declared := re.match(r'"?sep=(.)', text):
        return declared[1]

    def evidence(delimiter: str) -> tuple[int, bool, int]:
        try:
            head, _ = _head(text[: 2**20], delimiter, HEAD_ROWS, name)
        except AssayError:
            return 0, False, 0
        widths = Counter(len(row) for row in head if len(row) > 1)
        width, rows = widths.most_common(1)[0] if widths else (0, 0)
        # On a tie the commas are more likely to be decimal marks or part of the text.
        return rows, delimiter != "," and rows > 1, width

    return max(DELIMITERS, key=evidence)
