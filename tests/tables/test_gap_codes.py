"""Numbers that stand for "no reading"."""

import numpy as np
import pandas as pd
import pytest

from assay.tables.typing.gap_codes import find_gap_codes
from benchmarks.in_memory import train
from tests.helpers import FAST, inspections, typed_from_frame

RANDOM = np.random.default_rng(0)
NORMAL, SKEWED = RANDOM.normal(50, 5, 1000).round(1), RANDOM.lognormal(5, 0.7, 1000).round()


@pytest.mark.parametrize(
    ("readings", "added", "are_codes"),
    [
        (NORMAL, [-999] * 3, True),
        (NORMAL, [-9999, -999, 65535] * 2, True),
        (NORMAL, [-1] * 20, True),
        (NORMAL, [3276.7] * 400, True),
        (NORMAL, [850] * 5, True),
        (NORMAL, [9999], True),
        (SKEWED, [-200] * 50, True),
        (RANDOM.integers(1, 6, 1000), [99] * 9, True),
        (NORMAL, [0] * 100, False),
        (NORMAL, [412.3], False),
        (NORMAL, [100] * 50, False),
        (SKEWED, [999] * 5, False),
        (RANDOM.choice([1, 10, 100], 1000), [1000] * 300, False),
        (RANDOM.integers(0, 50, 1000), [-1] * 50, False),
    ],
)
def test_codes_are_told_from_readings(readings, added, are_codes):
    found = find_gap_codes(np.append(readings, added).astype(float))
    assert found == (sorted(set(added)) if are_codes else [])


def coded():
    table = inspections(kind="plain", classes=0)
    table.loc[::10, ["sensor_0", "result"]] = -999
    return table


def test_they_are_gaps_in_features_target_and_new_rows_and_it_says_so():
    result = train(coded(), params=FAST, target="result")
    assert (result.training.data.split.table["reason"] == "no label").sum() == 60
    assert '-999 in "sensor_0" (60 cells)' in str(result.verdict.findings)
    rows = coded().drop(columns="result").head(20)
    pd.testing.assert_frame_equal(
        result.model.predict(rows), result.model.predict(rows.replace(-999, np.nan))
    )


@pytest.mark.parametrize(
    ("setting", "gaps"), [(False, [0, 0]), ({"sensor_0": []}, [0, 60]), ({"result": [-1]}, [60, 0])]
)
def test_a_setting_overrules_them(setting, gaps):
    typed = typed_from_frame(coded(), params={"ingestion.gap_codes": setting})
    assert [np.isnan(typed.x[:, 0]).sum(), np.isnan(typed.y).sum()] == gaps


def test_a_few_wild_values_do_not_blind_the_unfamiliar_mark():
    table = inspections(1000, kind="plain", classes=0)
    table.loc[[5, 300, 700, 900], "sensor_1"] = [812, -4070, 95_000, 1500]
    model = train(table, params=FAST, target="result").model
    new = inspections(300, 1, "plain").drop(columns="result")
    assert model.predict(new)["unfamiliar"].mean() < 0.04
    assert model.predict(new.assign(sensor_1=30))["unfamiliar"].all()
