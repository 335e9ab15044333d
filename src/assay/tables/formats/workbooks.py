"""Reading one sheet of an Excel workbook, or all that are alike."""

import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from assay.errors import AssayError, quoted
from assay.parameters.sections import ReadingSettings
from assay.tables.formats.layout import (
    HEAD_ROWS,
    Layout,
    find_layout,
    without_empty_rows,
    without_totals,
)
from assay.tables.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS, check_limit
from assay.text.names import are_mostly_the_same, match_headers

ALL = "all"
_SAVE_AS_CSV = "Save the table alone as CSV."


def read_sheet(file: BinaryIO, name: str, settings: ReadingSettings) -> tuple[pd.DataFrame, Layout]:
    try:
        if zipfile.is_zipfile(file):
            _check_size(zipfile.ZipFile(file), name)
        file.seek(0)
        workbook = CalamineWorkbook.from_filelike(file)
        if settings.sheet == ALL and ALL not in workbook.sheet_names:
            return _stacked_sheets(workbook, name, settings)
        sheet = _choose_sheet(workbook, name, settings.sheet)
        cells, layout = _read(workbook, sheet, name, settings)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise AssayError(f"{name} does not open as a workbook ({error}). {_SAVE_AS_CSV}") from error
    if len(workbook.sheet_names) > 1 and settings.sheet is None:
        layout.notes.append(f'Read the sheet "{sheet}". Set reading.sheet for another, or to all.')
    return cells, layout


def _read(
    workbook: CalamineWorkbook, title: str, name: str, settings: ReadingSettings
) -> tuple[pd.DataFrame, Layout]:
    sheet = workbook.get_sheet_by_name(title, load_merged_cells=True)
    rows = sheet.to_python(skip_empty_area=False)
    layout = find_layout(rows[: HEAD_ROWS + (settings.header_row or 0)], name, settings.header_row)
    # A cell that is merged downwards, such as a lot's, holds for each of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        if layout.first_data_row <= top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    cells = pd.DataFrame(rows[layout.first_data_row :], columns=layout.headers, dtype=object)
    return cells.mask(cells == "").infer_objects(), layout


def _stacked_sheets(
    workbook: CalamineWorkbook, name: str, settings: ReadingSettings
) -> tuple[pd.DataFrame, Layout]:
    """The visible sheets that have mostly the columns of the one with the most rows."""
    read = {}
    for sheet in workbook.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            with suppress(AssayError):  # a cover note need not hold a table
                read[sheet.name] = _read(workbook, sheet.name, name, settings)
    if not read:
        raise AssayError(f"No sheet of {name} holds a table. Check reading.header_row.")
    _, usual = max(read.values(), key=lambda each: len(each[0]))
    alike = {}
    notes: list[str] = []
    for title, (cells, layout) in read.items():
        # A summary has the same columns, and the names of its figures in one without a header.
        is_a_summary = (
            len(layout.unnamed) > len(usual.unnamed) and layout.headers[0] in layout.unnamed
        )
        if are_mostly_the_same(usual.headers, layout.headers) and not is_a_summary:
            names = {own: ours for ours, own in match_headers(usual.headers, cells).items()}
            alike[title] = without_totals(without_empty_rows(cells), notes).rename(columns=names)
            notes += layout.notes
    others = [title for title in workbook.sheet_names if title not in alike]
    note = f"Read the sheets {quoted(alike)}" + (f", but not {quoted(others)}." if others else ".")
    cells = pd.concat(alike.values(), ignore_index=True)
    return cells, replace(usual, notes=[note, *dict.fromkeys(notes)])


def _cells(workbook: CalamineWorkbook, sheet: str) -> CalamineSheet:
    return workbook.get_sheet_by_name(sheet, load_merged_cells=False)


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    unpacked = sum(member.file_size for member in archive.infolist())
    check_limit(name, unpacked, MAX_WORKBOOK_BYTES, "bytes when unpacked", _SAVE_AS_CSV)
    # A sheet is held as a full grid, so one stray cell far away would exhaust the memory.
    for member in archive.namelist():
        with archive.open(member) as part:
            corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
        if corner:
            cells = _column_number(corner[1].decode()) * int(corner[2])
            check_limit(name, cells, MAX_WORKBOOK_CELLS, "cells", _SAVE_AS_CSV)


def _column_number(letters: str) -> int:
    """1 for A, and 27 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def _choose_sheet(workbook: CalamineWorkbook, name: str, wanted: int | str | None) -> str:
    """The sheet that was asked for, else the first that holds more than a cover note."""
    sheets = workbook.sheet_names
    if wanted is None:
        loaded = (_cells(workbook, sheet) for sheet in sheets)
        return next((s.name for s in loaded if s.height > 1 and s.width > 1), sheets[0])
    if str(wanted) in sheets:
        return str(wanted)
    if str(wanted).isdigit() and 1 <= int(wanted) <= len(sheets):
        return sheets[int(wanted) - 1]
    raise AssayError(f'{name} has no sheet "{wanted}". Set reading.sheet to {quoted(sheets)}.')
