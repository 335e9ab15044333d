"""A file as people really save it gives the same typed table as the clean one."""

import csv
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from assay.errors import AssayError
from assay.parameters.sections import ReadingSettings
from assay.tables.formats.reading import read_table
from tests.helpers import inspections, typed_from_bytes

HEADER = ["serial", "made", "Dicke [µm]", "load", "material", "result"]


def clean_rows(seed=0, count=30):
    random = np.random.default_rng(seed)
    return [
        [
            f"00{row:03}a",
            pd.Timestamp("2026-01-09 06:30") + pd.Timedelta(days=row),
            round(random.normal(), 2) + 0.0,
            round(random.uniform(900, 90_000), 1),
            ["Stähl", "None", "-"][row % 3],
            "fail" if row % 4 == 0 else "pass",
        ]
        for row in range(count)
    ]


def written(
    rows,
    delimiter=",",
    decimal=".",
    thousands="",
    dates="%Y-%m-%d %H:%M",
    ending="\n",
    encoding="utf-8",
    above=(),
    units=False,
    totals=False,
    pad="",
    quoting=csv.QUOTE_MINIMAL,
):
    def cell(value):
        if isinstance(value, float):
            return f"{value:,}".translate({ord(","): thousands, ord("."): decimal})
        return value.strftime(dates) if isinstance(value, pd.Timestamp) else value

    lines = [*above, HEADER, *[["", "", "µm", "N", "", ""]] * units]
    lines += [[row[0], *(pad + cell(value) + pad for value in row[1:])] for row in rows]
    lines += [[], ["Total", "", "12", "3456", "", ""]] * totals
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending, quoting=quoting).writerows(lines)
    return text.getvalue().encode(encoding)


def assert_same(content, rows=None, **options):
    ours, clean = (
        typed_from_bytes(content, **options),
        typed_from_bytes(written(rows or clean_rows())),
    )
    pd.testing.assert_frame_equal(ours.rows, clean.rows)
    assert ours.schema.columns == clean.schema.columns


def test_the_clean_file_has_its_own_values():
    rows = typed_from_bytes(written(clean_rows())).rows
    assert rows.astype(object).to_numpy().tolist() == clean_rows()


@given(
    seed=st.integers(0, 10**6),
    delimiter=st.sampled_from(",;\t|"),
    marks=st.sampled_from(
        [(".", ""), (",", ""), (".", ","), (",", "."), (",", "\u00a0"), (".", "'")]
    ),
    dates=st.sampled_from(
        [
            "%Y-%m-%dT%H:%M:%SZ",
            "%d.%m.%Y %H:%M",
            "%m/%d/%Y %I:%M %p",
            "%d/%m/%y %H:%M",
            "%d-%b-%Y %H:%M",
        ]
    ),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    above=st.sampled_from([[], [["Line 3 export"], []], [["Plant", "North"], ["Shift", "2"]]]),
    units=st.booleans(),
    totals=st.booleans(),
    pad=st.sampled_from(["", " "]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    zipped=st.booleans(),
)
def test_any_form_reads_back_the_same_values(seed, marks, zipped, **form):
    content = written(rows := clean_rows(seed), decimal=marks[0], thousands=marks[1], **form)
    assert_same(gzip.compress(content) if zipped else content, rows)


def test_excels_sep_line():
    assert_same(b"sep=;\r\n" + written(clean_rows(), ";", ","))


def test_empty_rows_and_columns():
    lines = written(clean_rows()).decode().splitlines()
    assert_same("\n".join(f",{line},," for line in [lines[0], ",,,,,", *lines[1:]]) + "\n\n")


def test_xlsx_with_a_cover_sheet_a_title_and_totals():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = "Confidential"
    sheet = book.create_sheet("Data")
    for row in [["Line 3"], [], HEADER, *clean_rows(), ["Total", None, 1, 2]]:
        sheet.append(row)
    book.save(file)
    assert_same(file.getvalue())
    with pytest.raises(AssayError, match=r'no sheet "Daten".*"Data"'):
        typed_from_bytes(file.getvalue(), params={"reading.sheet": "Daten"})


def test_xls():
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate([HEADER, *clean_rows()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, str(cell) if column == 1 else cell)
    book.save(file)
    assert_same(file.getvalue())


def test_settings_settle_what_no_rule_can():
    assert_same(
        written(clean_rows(), encoding="mac_roman"), params={"reading.encoding": "mac_roman"}
    )
    assert_same(written(clean_rows(), above=[list("abcdef")]), params={"reading.header_row": 2})


def table_with(cells, delimiter=";"):
    rows = [
        f"{cells[row % len(cells)]}{delimiter}{row % 7}{delimiter}{row % 2}" for row in range(60)
    ]
    return "\n".join([delimiter.join(["x", "other", "result"]), *rows])


@pytest.mark.parametrize("gap", ["", " ", "NA", "N/A", "?", "#N/A", "-"])
def test_spellings_of_a_gap(gap):
    np.testing.assert_equal(typed_from_bytes(table_with(["1.5", gap])).x[:2, 0], [1.5, np.nan])


@pytest.mark.parametrize("cell", ["(1.5)", "1.5-", "−1.5", "－１.５"])
def test_spellings_of_a_negative(cell):
    assert typed_from_bytes(table_with([cell, "2"])).x[0, 0] == -1.5


@pytest.mark.parametrize("cells", [["20260115", "20260116"], ["46037", "46038,5"]])
def test_dates_written_as_numbers(cells):
    assert typed_from_bytes("date" + table_with(cells)[1:]).rows["date"][0] == pd.Timestamp(
        "2026-01-15"
    )


def test_percent_signs_and_limits_are_numbers_and_limits_are_counted():
    typed = typed_from_bytes(table_with(["12%", "7,5 %", "<0,002"]))
    assert typed.x[:3, 0].tolist() == [12, 7.5, 0.002]
    assert "20 value(s) with < or >" in typed.findings[0].message


@pytest.mark.parametrize(
    ("cells", "setting", "choice", "first"),
    [
        (["1.944", "2.100"], "reading.decimal", "comma", 1944),
        (["01/02/2026", "03/04/2026"], "reading.day_first", True, pd.Timestamp("2026-02-01")),
    ],
)
def test_what_is_ambiguous_names_the_column_and_the_setting(cells, setting, choice, first):
    with pytest.raises(AssayError, match=f'"x".*{setting}'):
        typed_from_bytes(table_with(cells))
    assert typed_from_bytes(table_with(cells), params={setting: choice}).rows["x"][0] == first


def test_a_small_batch_follows_what_training_decided():
    schema = typed_from_bytes(table_with(["1.944,5", "7,25"])).schema
    batch = read_table(io.BytesIO(b"OTHER ;X\n1;1.944\n"), "new.csv", ReadingSettings.automatic())
    assert schema.matrix(batch).tolist() == [[1944, 1]]


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        (["pass", "Fail", "PASS", "Fail", "FAIL ", "pass."], "Fail"),
        (["TRUE", "false"], "TRUE"),
        (["1", "0", "1.0", "0"], "1"),
        (["-1", "1"], "1"),
        (["OK", "NOK"], "NOK"),
    ],
)
def test_spellings_of_labels(labels, positive):
    schema = typed_from_bytes(table_with(labels), target="x").schema
    assert (schema.task.name, schema.labels[1]) == ("binary", positive)


def test_awkward_headers():
    text = '"Torque\n[Nm]",a,a,"say ""x""",result\n' + "".join(
        f"{i % 3},{i % 4},{i % 5},{i % 6},{i % 2}\n" for i in range(30)
    )
    assert list(typed_from_bytes(text).rows) == ["Torque [Nm]", "a", "a (2)", 'say "x"', "result"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"a,result\n", "has 0 rows"),
        (table_with(["1"]) + "\n1;2;3;4", "this row has 4"),
        (gzip.compress(table_with(["1"]).encode())[:-12], "damaged or cut short"),
        ('a,b,c,result\n1,2,3,"pass\n' + "1,2,3,fail\n" * 30, "never closed"),
        (table_with([f"24-01-{day:02}" for day in range(1, 29)]), "year first"),
        (b"PK\x03\x04 nothing", "does not open as a workbook"),
        (table_with(["1,5", "2.5"]), "both decimal points and decimal commas"),
        ("a,result\n" + "x" * 200_000 + ",1\n", "characters in one cell"),
        (",".join(["a"] * 30_000), "more than 20,000 columns"),
        (gzip.compress(b"a,result\n" + b"1,1\n" * 21_000_000, 1), "more than 20,000,000 rows"),
    ],
    ids=lambda value: value if len(value) < 40 and isinstance(value, str) else "",
)
def test_broken_and_oversized_files_are_refused(content, message):
    with pytest.raises(AssayError, match=f"parts.csv.*{message}"):
        typed_from_bytes(content)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("x", ["304", "316", "316L", *["304"] * 20], "category"),
        ("x", ["<5", ">5"], "category"),
        ("x", ["1.2.10", "1.3.11"], "category"),
        ("x", [*(f"{n}.5" for n in range(12)), "ERR", "n.d.", "ERR"], "number"),
        ("x", ["20260115", "20260116"], "number"),
    ],
)
def test_columns_that_resemble_another_type(name, cells, kind):
    assert typed_from_bytes(name + table_with(cells)[1:]).schema.columns[0].kind == kind


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("finish,v\nGood,20\nPoor,21\nAverage,22\n", 3),
        ("id,metal,v\nA1,steel,ERR\nA2,steel,1\nA3,iron,2\n", 3),
        (",a,result\n0,1.5,pass\n1,2.5,fail\n", 2),
        ("a,b\n" + "1,x\n" * 1_100_000 + "2,Stähle\n", 1_100_001),
    ],
    ids=[
        "a grade called Average",
        "a first row without numbers",
        "a blank header",
        "a late umlaut",
    ],
)
def test_no_real_row_is_taken_for_something_else(text, rows):
    cells = read_table(
        io.BytesIO(text.encode("cp1252")), "new.csv", ReadingSettings.automatic()
    ).cells
    assert (len(cells), ",".join(cells.iloc[-1])) == (rows, text.splitlines()[-1])


MOMENTS = pd.Series(pd.date_range("2026-01-13 06:00", periods=40, freq="7h", unit="us"))


@pytest.mark.parametrize(
    "columns",
    [
        {"c1": MOMENTS.dt.as_unit("s").astype("int64")},
        {"c1": MOMENTS.dt.as_unit("ms").astype("int64")},
        {"c1": MOMENTS.dt.strftime("%Y%m%d%H%M%S")},
        {"c1": MOMENTS.dt.strftime("%d %m %Y %H:%M")},
        {"c1": MOMENTS.dt.strftime("%d/%m/%Y"), "c2": MOMENTS.dt.strftime("%H.%M.%S")},
        {"c1": MOMENTS.dt.strftime("%Y-%m-%d"), "c2": MOMENTS.dt.strftime("%H:%M")},
    ],
)
def test_forms_of_time_under_no_telling_name(columns):
    typed = typed_from_bytes(inspections(40, kind="plain").assign(**columns).to_csv(index=False))
    assert typed.schema.time == "c1"
    assert typed.rows["c1"].tolist() == MOMENTS.tolist()
    assert "c2" not in typed.schema.input_names


def test_long_and_merged_lot_numbers_stay_what_they_are():
    table = inspections(40, kind="plain").assign(
        lot=[f"2026011300000000{n // 4:02}" for n in range(40)]
    )
    workbook = io.BytesIO()
    table.set_index(["lot", "serial"]).to_excel(workbook, merge_cells=True)
    for content in (table.to_csv(index=False), workbook.getvalue()):
        typed = typed_from_bytes(content)
        assert typed.rows[typed.schema.name_of("group")].tolist() == table["lot"].tolist()


def test_many_status_words_among_numbers_are_gaps():
    table = inspections(60, kind="plain").astype({"sensor_0": object})
    table.loc[:7, "sensor_0"] = ["Bad Input", "Comm Fail", "I/O Timeout", "Shutdown"] * 2
    assert np.isnan(typed_from_bytes(table.to_csv(index=False)).x[:, 0]).sum() == 8
