import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.errors import AssayError
from assay.tables.checks.join_leaks import find_join_leaks
from assay.tables.formats.layout import RawTable
from assay.tables.linking.joins import JoinedTable
from assay.tables.linking.roles import type_parts
from assay.tables.linking.training import PartTables, attach_joins
from assay.tables.splitting.splitter import split_table
from benchmarks.in_memory import settings
from tests.helpers import inspections


def linked(parts, *others, params=None, delimiter=None, **flags):
    given = settings(params, **{"target": "result"} | flags)
    others = [RawTable(pd.DataFrame(each), "lab.csv", delimiter) for each in others]
    parts = PartTables(RawTable(pd.DataFrame(parts), "parts.csv"), None)
    return attach_joins(parts, others, given.reading, given.ingestion), given


def joined(*tables, **options):
    parts, _ = linked(*tables, **options)
    return parts.table.cells, parts.findings[0].message


def test_every_row_stays_in_its_place_and_the_keys_are_counted():
    lab = {"Serial": [3.0, 1.0, 9.0, 1.0, None], "mass": [30, 10, 90, 10, 0]}
    cells, said = joined({"serial": ["1", " 2", "3 ", "", "1"]}, lab)
    np.testing.assert_array_equal(cells["mass"], [10, np.nan, 30, np.nan, 10])
    assert '3 of 5 rows matched, 2 unmatched (such as "2")' in said
    assert "It has 3 keys, 1 of them with duplicate rows" in said


@pytest.mark.parametrize(
    ("ours", "theirs", "expected", "words"),
    [
        (["007", "010"], [7, 10], [0, 1], '"007" and "7", were taken to be the same'),
        (["ab1", "AB2"], ["AB1", "AB2"], [0, 1], "were taken to be the same"),
        (["007", "7"], ["7", "8"], [np.nan, 0], '"007" and "7", were kept apart'),
        (["007", "07"], ["7", "007"], [1, np.nan], "were kept apart"),
        (["13.01.2026", "14.01.2026"], ["2026-01-14", "2026-01-13"], [1, 0], "2 of 2 rows"),
    ],
)
def test_two_spellings_of_a_key_are_never_joined_or_parted_in_silence(
    ours, theirs, expected, words
):
    cells, said = joined({"key": ours}, {"key": theirs, "value": [0, 1]})
    np.testing.assert_array_equal(cells["value"], expected)
    assert words in said


def test_rows_that_disagree_give_gaps_and_stop_a_training_on_their_target():
    parts, keys = {"key": list("abcd")}, list("abcda")
    lab = {"key": keys, "mass": [1, 2, 3, 4, 5], "result": ["ok", "ok", "ok", "ok", "OK"]}
    cells, said = joined(parts, lab)
    np.testing.assert_array_equal(cells["mass"], [np.nan, 2, 3, 4])
    assert 'The rows of 1 key disagree, such as "a"' in said
    retested = lab | {"result": ["fail", "ok", "ok", "ok", "ok"]}
    with pytest.raises(AssayError, match='disagree on "result" for 1 key, such as "a"'):
        joined(parts, retested)
    for choice, result in [("first", "fail"), ("last", "ok")]:
        cells, _ = joined(parts, retested, params={"ingestion.duplicates": choice})
        assert cells["result"][0] == result
    with pytest.raises(AssayError, match=r"would multiply the parts. Use --curves"):
        joined(parts, {"key": list("abcd") * 2, "mass": range(8)})


def test_a_joined_file_keeps_its_own_decimal_mark_and_a_shared_name_gets_its_table():
    lab = {"SN": ["a", "b"], "mass": ["1.944", "2.100"], "size": ["0,5", "1,25"]}
    parts = {"serial": ["a", "b"], "size": ["0.7", "0.9"]}
    cells, _ = joined(parts, lab, on="serial=SN", delimiter=";")
    assert cells[["mass", "size (lab)"]].to_numpy().tolist() == [[1944, 0.5], [2100, 1.25]]


@given(st.integers(0, 10**6))
def test_a_join_by_time_takes_the_latest_earlier_row_of_the_same_machine(seed):
    random, start = np.random.default_rng(seed), pd.Timestamp("2026-01-13")

    def table(rows):
        minutes = random.permutation(300)[:rows]
        at = start + pd.to_timedelta(minutes, unit="min")
        return pd.DataFrame({"oven": random.choice(list("AB"), rows), "at": at}), minutes

    (parts, made), (log, logged) = table(12), table(80)
    log = log.rename(columns={"at": "logged_at"}).assign(minute=logged)
    cells, _ = joined(parts, log, on="oven", within="10min")
    for oven, minute, taken in zip(parts["oven"], made, cells["minute"], strict=True):
        earlier = logged[(log["oven"] == oven) & (logged < minute) & (logged >= minute - 10)]
        np.testing.assert_equal(taken, earlier.max() if len(earlier) else np.nan)


@pytest.mark.parametrize(
    ("other", "flags", "message"),
    [
        ({"SN": ["a"], "x": [1]}, {}, "Name the column that links lab.csv"),
        ({"key": ["z"], "x": [1]}, {}, 'Its keys are like "z"'),
        ({"at": ["2026-01-13 09:00"], "x": [1]}, {"within": "2"}, "takes 30s, 15min"),
        ({"at": ["2026-01-13 11:00"], "x": [1]}, {"within": "2h"}, "raise --within"),
        ({"at": ["2026-01-13 09:00:00+01:00"], "x": [1]}, {"within": "2h"}, "with a zone"),
    ],
)
def test_a_join_that_cannot_be_right_is_refused(other, flags, message):
    with pytest.raises(AssayError, match=message):
        joined({"key": ["a"], "at": ["2026-01-13 10:00"]}, other, **flags)


def test_the_targets_table_gives_no_features_and_rows_that_share_a_result_stay_together():
    rows = inspections(60, kind="plain").assign(sample=np.arange(60) // 3)
    lab = rows[["sample", "result"]][::3].assign(
        hardness=np.arange(20) / 7, carbon=0.1 * np.arange(20)
    )
    parts, given = linked(rows.drop(columns="result"), lab, keep="carbon")
    schema = type_parts(parts, given.reading, given.ingestion).schema
    roles = {name: schema.column(name).role for name in ("sample", "hardness", "carbon")}
    assert roles == {"sample": "group", "hardness": "unusable", "carbon": "feature"}


def test_a_result_under_two_keys_makes_groups_and_what_it_looks_up_is_no_feature():
    rows = inspections(90, kind="plain").assign(press=np.arange(90) % 5, mould=np.arange(90) % 6)
    lab = rows[["press", "mould", "result"]][:30].assign(grade=list("ABC") * 10)
    prices = {"grade": list("ABC"), "price": [1.5, 2.5, 4.5]}
    parts, given = linked(rows.drop(columns="result"), lab, prices, on=["press", "mould", "grade"])
    typed = type_parts(parts, given.reading, given.ingestion)
    assert typed.rows[typed.schema.name_of("group")].nunique() == 30
    assert typed.schema.column("price").role == "unusable"


@pytest.mark.parametrize(
    "keys",
    [
        ["13-14-34", "10-11-12", "14-13-34"],
        ["01/02/2026", "13/02/2026", "02/01/2026"],
        [f"2026-01-13 10:00:00.{milliseconds}" for milliseconds in (100, 500, 900)],
    ],
)
def test_a_key_that_looks_like_a_date_finds_its_own_row_alone_too(keys):
    lab = pd.DataFrame({"key": keys, "value": [0, 1, 2]})
    parts, given = linked({"key": keys}, lab)
    assert parts.table.cells["value"].tolist() == [0, 1, 2]
    for value, key in enumerate(keys):
        table = JoinedTable(
            parts.joins[0], RawTable(lab[value : value + 1]), given.reading, "agree", None
        )
        assert table.attach(RawTable(pd.DataFrame({"key": [key]}))).cells["value"][0] == value


def test_a_table_that_mostly_lists_bad_parts_is_a_leak():
    rows, random = inspections(400, kind="plain"), np.random.default_rng(0)
    for share_of_the_bad, expected in [(0.7, ["leaking_join"]), (0.1, [])]:
        is_listed = random.random(400) < np.where(rows["result"] == "fail", share_of_the_bad, 0.1)
        rework = rows[["serial"]].assign(minutes=random.uniform(1, 9, 400))[is_listed]
        parts, given = linked(rows, rework)
        typed = type_parts(parts, given.reading, given.ingestion)
        _, train, _ = split_table(typed, given.splitting, seed=0)
        assert [finding.code for finding in find_join_leaks(train, [])] == expected


def test_a_key_of_dates_is_the_time_too():
    rows = inspections(60, kind="plain").assign(
        at=pd.date_range("2026-01-13", periods=60, freq="h")
    )
    parts, given = linked(rows.drop(columns="result"), rows[["at", "result"]])
    assert type_parts(parts, given.reading, given.ingestion).schema.time == "at"
