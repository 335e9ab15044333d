"""How large a table may be. Each limit is far above real use, and docs/your-data.md states it."""

from assay.errors import AssayError

MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CLASSES = 200
MAX_CELL_CHARACTERS = 100_000
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_WORKBOOK_BYTES = 2**30
MAX_WORKBOOK_CELLS = 30_000_000
MAX_READINGS = 500_000_000  # over all parts and channels
MIN_ROWS = 20


def check_limit(table: str, count: int, limit: int, what: str, remedy: str) -> None:
    if count > limit:
        raise AssayError(f"{table} has more than {limit:,} {what}, Assay's limit. {remedy}")


def check_rows(table: str, rows: int) -> None:
    check_limit(table, rows, MAX_ROWS, "rows", "Use a sample of them.")


def check_columns(table: str, columns: int) -> None:
    check_limit(table, columns, MAX_COLUMNS, "columns", "Remove some, or check the delimiter.")


def check_cell(table: str, characters: int) -> None:
    remedy = "Shorten it, or look for a quote that is never closed."
    check_limit(table, characters, MAX_CELL_CHARACTERS, "characters in one cell", remedy)
