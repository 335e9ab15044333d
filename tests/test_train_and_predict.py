import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import assay
from tests.helpers import FAST, as_text, inspections, output, run_assay

NEW = inspections(50, 1).drop(columns="result")


def test_a_run_leaves_its_files(trained):
    schema = json.loads(output(trained, "input_schema.json").read_text())
    assert schema["required_feature_columns"] == [*(f"sensor_{n}" for n in range(6)), "line"]
    assert (schema["optional_id_columns"], schema["forbidden_columns"]) == (
        ["serial", "batch"],
        ["result"],
    )
    meta = json.loads(output(trained, "run_meta.json").read_text())
    assert (meta["promoted"], meta["fits_reused"], meta["version"]) == (True, 0, "1")
    assert all((trained / path).stat().st_size for path in meta["artifacts"].values())
    assert list(as_text(output(trained, "split.csv"))) == ["row", "part", "reason", "fold"]


@pytest.mark.parametrize(
    ("classes", "columns"),
    [
        (2, ["score", "unfamiliar", "review"]),
        (3, ["score_grade_0", "score_grade_1", "score_grade_2", "unfamiliar"]),
        (0, ["lower", "upper", "unfamiliar"]),
    ],
)
def test_predict_on_the_holdout_input_equals_the_holdout_predictions(
    workspace, tmp_path, classes, columns
):
    table = inspections(kind="time", classes=classes).rename(columns={"sensor_0": "=SUM(A1)"})
    table = table.assign(line="@" + table["line"], serial="=" + table["serial"])
    table.loc[::9, "sensor_1"] = np.nan
    assay.train(table, "result", params=FAST, workspace=workspace)
    assert (
        ",=" not in (text := output(workspace, "holdout_input.csv").read_text())
        and "\n=" not in text
    )
    ours = pd.read_csv(
        assay.predict(
            output(workspace, "holdout_input.csv"), tmp_path / "out.csv", workspace=workspace
        )
    )
    assert list(ours) == ["serial", "made", "prediction", *columns, "model_name", "model_version"]
    pd.testing.assert_frame_equal(
        ours.drop(columns=["model_name", "model_version"]),
        pd.read_csv(output(workspace, "holdout_predictions.csv")).drop(columns="result"),
        atol=1e-12,
    )


def test_order_case_extra_columns_and_formats_change_nothing(trained, tmp_path):
    rows = NEW.assign(serial=["007", "=1+1", *NEW["serial"][2:]])
    expected = assay.load(workspace=trained).predict(rows)
    rows.iloc[:, ::-1].rename(columns=str.upper).assign(extra=1).to_csv(
        tmp_path / "new.csv", sep=";", decimal=",", index=False
    )
    for name, read in [("a.parquet", pd.read_parquet), ("a.xlsx", pd.read_excel)]:
        assay.predict(tmp_path / "new.csv", tmp_path / name, workspace=trained)
        pd.testing.assert_frame_equal(read(tmp_path / name), expected, check_dtype=False)
    assert expected["serial"][0] == "007"
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["A3"].data_type == "s"


def test_a_large_table_streams_in_order(trained, tmp_path, monkeypatch):
    monkeypatch.setattr("assay.tables.formats.delimited.BLOCK_BYTES", 20_000)
    rows = inspections(3000, 2).drop(columns="result")
    rows.to_csv(tmp_path / "new.csv", index=False)
    streamed = pd.read_csv(
        assay.predict(tmp_path / "new.csv", tmp_path / "out.csv", workspace=trained)
    )
    pd.testing.assert_frame_equal(streamed, assay.load(workspace=trained).predict(rows))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            NEW.rename(columns={"sensor_1": "Sensr 1"}),
            'lacks the column "sensor_1".*It has "Sensr 1"',
        ),
        (NEW.assign(result="pass"), 'holds the target column "result"'),
        (NEW.assign(sensor_2=[1] * 49 + ["broken"]), '"sensor_2".*row 50 has "broken"'),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_file(trained, tmp_path, rows, message):
    rows.to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(assay.AssayError, match=message):
        assay.predict(tmp_path / "new.csv", tmp_path / "out.csv", workspace=trained)
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]


@pytest.mark.slow
def test_monitor_exits_with_1_on_an_alarm(copy, tmp_path):
    rows = inspections(800, 3)
    for shift, status in [(0, 0), (1.2, 1)]:
        rows.assign(sensor_4=rows["sensor_4"] + shift).to_csv(tmp_path / "new.csv", index=False)
        run_assay(
            "monitor",
            tmp_path / "new.csv",
            "--out",
            tmp_path,
            "--workspace",
            copy,
            status=status,
        )
    found = json.loads((tmp_path / "monitor.json").read_text())
    assert found["alarms"][0]["columns"] == ["sensor_4"]
    assert found["performance"]["rows"] == 800


def test_serials_from_a_workbook_keep_their_digits(trained, tmp_path):
    NEW.assign(serial=2024010100100 + NEW.index, batch=[1001, "1002A"] * 25).to_excel(
        tmp_path / "new.xlsx", index=False
    )
    scored = as_text(assay.predict(tmp_path / "new.xlsx", tmp_path / "out.csv", workspace=trained))
    assert scored.loc[0, ["serial", "batch"]].tolist() == ["2024010100100", "1001"]


def test_monitor_refuses_labels_that_it_does_not_know(trained, tmp_path):
    with pytest.raises(assay.AssayError, match='has "NOK"'):
        assay.monitor(inspections().replace("fail", "NOK"), tmp_path, workspace=trained)
