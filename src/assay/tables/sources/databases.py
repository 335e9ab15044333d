"""The rows of a SQL query, through a connection that cannot write."""

import re
import sqlite3
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from assay.errors import AssayError, require_extra
from assay.tables.formats.layout import RawTable
from assay.tables.formats.reading import CHUNK_CELLS

CONNECT_SECONDS = 5
SQLITE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
_SCHEME = re.compile(r"(sqlite|postgres(ql)?)(\+\w+)?://")


def is_a_database(location: str) -> bool:
    return bool(_SCHEME.match(location)) or location.lower().endswith(SQLITE_SUFFIXES)


def query_chunks(
    location: str, name: str, *, query: str | None, table: str | None, login: dict[str, Any]
) -> Iterator[RawTable]:
    """Yield at least one chunk. `table` stands for a query of all of one table or view."""
    import sqlalchemy

    if not (query or table):
        raise AssayError(
            f"{name} is a database. Say what to read with --query, or add #NAME for a whole table."
        )
    try:
        with _engine(location, login).connect() as connection:
            if not query:
                as_a_name = connection.dialect.identifier_preparer.quote
                query = "SELECT * FROM " + ".".join(map(as_a_name, str(table).split(".")))
            # As typed: neither a colon nor a percent sign in it is a placeholder.
            options = {"stream_results": True, "no_parameters": True}
            result = connection.execution_options(**options).exec_driver_sql(query)
            headers, first_row = list(result.keys()), 0
            while (rows := result.fetchmany(CHUNK_CELLS // len(headers))) or not first_row:
                chunk = RawTable.of(_frame(rows, headers), name)
                chunk.first_row, first_row = first_row, first_row + max(len(rows), 1)
                yield chunk
    except sqlalchemy.exc.SQLAlchemyError as error:
        reason = " ".join(str(getattr(error, "orig", None) or error).split()).rstrip(" .^")
        raise AssayError(
            f"{name} cannot be read: {reason:.300}. Check the address, the login and the query."
        ) from None


def _engine(location: str, login: dict[str, Any]) -> Any:
    import sqlalchemy

    if not location.startswith("postgres"):
        # Not `as_uri`, which gives a network share a host that SQLite refuses.
        path = Path(location.partition(":///")[2] or location).resolve().as_posix()
        uri = f"file://{quote(path if path.startswith('/') else f'/{path}', safe='/:')}?mode=ro"
        return sqlalchemy.create_engine(
            "sqlite://",
            creator=lambda: sqlite3.connect(uri, uri=True),
            poolclass=sqlalchemy.NullPool,
        )
    try:
        url = sqlalchemy.make_url(location)
    except ValueError:
        raise sqlalchemy.exc.ArgumentError("it is no address of a database") from None
    if "+" not in url.drivername:
        require_extra("psycopg2", "team", "Reading from PostgreSQL")
        url = url.set(drivername="postgresql+psycopg2")
    url = url.set(
        username=url.username or login.get("username"),
        password=url.password or login.get("password"),
    )
    return sqlalchemy.create_engine(
        url,
        connect_args={"connect_timeout": CONNECT_SECONDS},
        execution_options={"postgresql_readonly": True},
        poolclass=sqlalchemy.NullPool,
    )


def _frame(rows: list[Any], headers: list[str]) -> pd.DataFrame:
    def typed(cells: pd.Series) -> pd.Series:
        match pd.api.types.infer_dtype(cells):
            case "integer":
                return cells.astype("Int64")  # with gaps too: they may be long IDs
            case "floating" | "mixed-integer-float":
                return cells.astype(float)
            case "decimal":
                return cells.map(Decimal.__float__, "ignore").astype(float)
            case "boolean" | "mixed-integer":
                return cells
        return cells.astype("str")

    cells = pd.DataFrame(list(map(tuple, rows)), columns=range(len(headers)), dtype=object)
    return pd.DataFrame({index: typed(cells[index]) for index in cells}).set_axis(headers, axis=1)
