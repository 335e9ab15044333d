"""Each table trains to a report, or gets one clear message before any training."""

import numpy as np
import pandas as pd
import pytest

from assay.errors import AssayError
from assay.report import pages
from assay.report.charts import draw_all
from assay.report.context import ReportContext
from benchmarks.in_memory import train
from tests.helpers import inspections, split_frame

RANDOM = np.random.default_rng(0)


def table(rows=200, kind="plain", classes=2, **changes):
    made = inspections(rows, kind=kind, classes=classes)
    for name, (indices, value) in changes.items():
        made[name] = made[name].astype(object) if name in made else None
        made.loc[made.index[indices], name] = value
    return made.infer_objects()


TRAINS = {
    "a class with two rows": table(classes=3, result=([3, 90], "rare")),
    "a class only in the test period": table(
        kind="time", classes=3, result=(slice(-6, None), "late")
    ),
    "no defect in the test period": table(kind="time", result=(slice(-60, None), "pass")),
    "rows with no label": table(result=(slice(0, 30), None)),
    "20 rows": table(20, result=(slice(0, 6), "fail")),
    "20 measurements": table(20, classes=0),
    "more columns than rows": table(60).join(
        pd.DataFrame(RANDOM.normal(size=(60, 150))).add_prefix("x")
    ),
    "empty and constant columns": table().assign(empty=np.nan, constant=1),
    "a column filled in one batch": table(
        kind="batches", rare=(slice(0, 20), RANDOM.normal(size=20))
    ),
    "infinity and 1e300": table(sensor_0=([1, 2, 3], [np.inf, -np.inf, 1e300])),
    "limits among numbers": table(sensor_0=([1, 2], "<0.002")),
    "free text": table().assign(note=[f"looked at part {row} twice" for row in range(200)]),
    "one giant group": table(400, "batches", batch=(slice(0, 300), "giant")),
    "three groups": table().assign(batch=np.arange(200) % 3),
    "columns called like Assay's": table().rename(
        columns={"serial": "score", "sensor_0": "prediction", "line": "fold"}
    ),
    "only categories": table()[["line", "result"]],
    "one column": table()[["sensor_0", "result"]],
    "a perfect sensor": table(classes=0).assign(result=lambda rows: rows["sensor_0"]),
}


@pytest.mark.parametrize("name", TRAINS)
def test_it_trains_reports_and_predicts(name):
    rows = TRAINS[name]
    result = train(rows, params={"splitting.folds": 3}, target="result", effort="quick")
    assert not result.training.selection.leaderboard["status"].str.startswith("failed").any()
    context = ReportContext(result)
    assert "To repeat this run" in pages.report(context, draw_all(context))
    for count in (0, 1, len(rows)):
        predictions = result.model.predict(rows.drop(columns="result").head(count), explain=True)
        assert len(predictions) == count
        assert predictions.columns.is_unique
        assert np.isfinite(
            predictions.select_dtypes("number").drop(columns="batch", errors="ignore")
        ).all(axis=None)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (table().assign(result="pass"), "nothing to learn"),
        (table(19), "at least 20"),
        (
            table(result=(slice(1, None), "pass")).assign(result=["fail"] + ["pass"] * 199),
            "too rare",
        ),
        (table()[["serial", "result"]], "no column to learn from"),
        (table(300).assign(result=lambda rows: rows["serial"]), "limit is 200 classes"),
    ],
)
def test_it_is_refused_before_training(rows, message):
    with pytest.raises(AssayError, match=message):
        split_frame(rows)


@pytest.mark.slow
def test_fifty_thousand_levels_and_codes_that_arrive_as_floats():
    rows = inspections(100_000, kind="plain").assign(
        tool=lambda t: "t" + (t.index % 50_000).astype(str), die=lambda t: t.index % 5
    )
    params = {
        "modelling.candidates": {"linear": {}},
        "tuning.trials": 0,
        "ingestion.categories": ["die"],
    }
    result = train(rows, params=params, target="result")
    assert result.verdict.passed
    new = rows.drop(columns="result").head(50)
    pd.testing.assert_frame_equal(
        result.model.predict(new.astype({"die": float})), result.model.predict(new)
    )
