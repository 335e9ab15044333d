import sqlite3
from contextlib import closing
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.errors import AssayError
from assay.tables.sources.source import Source
from assay.tables.typing.ingest import ingest
from assay.text.locations import without_login
from benchmarks.in_memory import settings as parameters
from tests.helpers import inspections, typed_from_frame

ROWS = inspections(120).assign(weight=lambda rows: (1500 + 400 * rows["sensor_0"]).round(1))
WRITERS = {
    "csv": lambda rows, path: rows.to_csv(path, index=False),
    "de.csv": lambda rows, path: rows.to_csv(path, index=False, sep=";", decimal=","),
    "ch.csv": lambda rows, path: rows.to_csv(path, index=False, sep=";"),
    "csv.gz": lambda rows, path: (
        rows.iloc[:, ::-1].rename(columns=str.upper).to_csv(path, index=False)
    ),
    "parquet": lambda rows, path: rows.to_parquet(path),
    "xlsx": lambda rows, path: rows.to_excel(path, index=False),
}


def typed(location, query=None, params=None):
    given = parameters(params, target="result")
    table = Source(str(location), query).read(given.reading)
    return ingest(table, None, given.reading, given.ingestion)


def assert_like_one_file(table, rows=ROWS):
    expected = typed_from_frame(rows)
    assert table.schema.columns == expected.schema.columns
    np.testing.assert_array_equal(table.x, expected.x)
    np.testing.assert_array_equal(table.y, expected.y)


@settings(max_examples=8)
@given(st.dictionaries(st.integers(1, 119), st.sampled_from(list(WRITERS)), min_size=1, max_size=4))
def test_a_folder_of_any_files_is_typed_as_its_rows_in_one_file(tmp_path_factory, cuts):
    folder, suffixes = tmp_path_factory.mktemp("days"), {0: "ch.csv"} | cuts
    for start, end in pairwise([*sorted(suffixes), 120]):
        WRITERS[suffixes[start]](ROWS[start:end], folder / f"day {start}.{suffixes[start]}")
    for litter in ("~$day 0.xlsx", ".DS_Store", "_SUCCESS", "photo.jpg", "README.txt"):
        (folder / litter).write_bytes(b"\0\1")
    assert_like_one_file(typed(folder))


def test_hive_partitions_become_columns_under_a_folder_or_a_glob(tmp_path):
    ROWS.to_parquet(tmp_path / "parts", partition_cols=["line"], index=False)
    expected = ROWS.sort_values("line", kind="stable", ignore_index=True)
    expected["line"] = expected.pop("line")
    for location in ("parts", "parts/*/*.parquet", "parts/line=*"):
        assert_like_one_file(typed(tmp_path / location), expected)


def test_a_column_that_one_file_lacks_is_named_and_a_foreign_file_is_refused(tmp_path):
    ROWS[:60].to_csv(tmp_path / "a.csv", index=False)
    ROWS[60:].drop(columns="weight").to_csv(tmp_path / "b.csv", index=False)
    assert '"weight": not in "b.csv"' in typed(tmp_path).findings[0].message
    ROWS[["serial", "result"]].to_csv(tmp_path / "lab.csv", index=False)
    with pytest.raises(AssayError, match=r"lab.csv has mostly other columns than a.csv"):
        typed(tmp_path)
    with pytest.raises(AssayError, match="holds no CSV, Excel or Parquet file"):
        typed(tmp_path / "*.xlsx")


def test_like_shaped_sheets_are_stacked_on_request(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "year.xlsx") as book:
        ROWS[:50].to_excel(book, sheet_name="Jan", index=False)
        pd.DataFrame({"month": ["Jan", "Feb"], "n": [50, 70]}).to_excel(book, sheet_name="Sums")
        ROWS[50:].iloc[:, ::-1].to_excel(book, sheet_name="Feb", index=False, startrow=2)
    stacked = typed(path, params={"reading.sheet": "all"})
    assert 'sheets "Jan" and "Feb", but not "Sums"' in stacked.findings[0].message
    pd.testing.assert_frame_equal(stacked.rows[list(ROWS)], typed_from_frame(ROWS).rows)
    assert len(typed(f"{path}#Feb").rows) == 70


def test_sqlite_is_queried_and_never_written_to(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "plant 1.db")) as database:
        ROWS.to_sql("all parts", database, index=False)
    query = "SELECT * FROM \"all parts\" WHERE serial LIKE '%x' AND ':x' != ''"
    assert_like_one_file(typed(f"sqlite:///{path}", query))
    assert_like_one_file(typed(f"{path}#all parts"))
    for query, message in [
        ('DELETE FROM "all parts" RETURNING *', "readonly"),
        ("SELECT * FROM absent", "no such table"),
        (None, "--query"),
    ]:
        with pytest.raises(AssayError, match=message):
            typed(path, query)


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        (
            "postgresql://me:12/odd pw@x@host/db?sslmode=require#lab",
            "postgresql://host/db?sslmode=require#lab",
        ),
        ("postgresql://host/db?user=me&password=a@b#lab", "postgresql://host/db#lab"),
        ("https://host/parts.csv?token=secret", "https://host/parts.csv"),
        ("s3://plant/line_?.csv", "s3://plant/line_?.csv"),
    ],
)
def test_a_location_is_written_down_whole_but_for_its_login(location, expected):
    assert without_login(location) == expected
