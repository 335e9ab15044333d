"""`assay window` and `assay whatif` on a real workspace."""

import json

import pandas as pd
import pytest

import assay
from benchmarks.tunable import Plant
from tests.helpers import FAST, KEDRO, command, inspections, run_assay

ROWS = inspections(200, 3)


def test_whatif_equals_predicting_the_changed_rows(copy, tmp_path):
    changes = ["sensor_0+=0.5", "Sensor 1 = -0.25", "line=b"]
    table = pd.read_csv(assay.whatif(ROWS, changes, tmp_path / "whatif.csv", workspace=copy))
    model, inputs = assay.load(workspace=copy), ROWS.drop(columns="result")
    changed = inputs.assign(sensor_0=inputs["sensor_0"] + 0.5, sensor_1=-0.25, line="B")
    for side, rows in (("before", inputs), ("after", changed)):
        expected = model.predict(rows)
        assert table[f"score_{side}"].tolist() == pytest.approx(expected["score"].tolist())
        assert table[f"review_{side}"].tolist() == expected["review"].tolist()
        assert table[f"line_{side}"].tolist() == rows["line"].tolist()
    assert table["serial"].tolist() == ROWS["serial"].tolist()
    assert table["leaves_data"].mean() < 0.1

    again = assay.whatif(ROWS, {"sensor_0": 9}, tmp_path / "whatif.csv", workspace=copy)
    assert pd.read_csv(again)["leaves_data"].all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("sensor_0", "is no change"),
        ("line+=1", "Write it as line=A"),
        ("sensor_0=+1", "two things"),
        ("serial=7", "no input"),
    ],
)
def test_bad_changes_are_refused(trained, tmp_path, change, message):
    ROWS.to_csv(tmp_path / "rows.csv", index=False)
    with pytest.raises(assay.AssayError, match=message):
        assay.whatif(tmp_path / "rows.csv", change, tmp_path / "out.csv", workspace=trained)
    assert not (tmp_path / "out.csv").exists()


def test_neither_replaces_a_file_of_the_users(copy, tmp_path):
    for name in ("window.html", "mine.csv"):
        (tmp_path / name).write_text("serial,note\n1,keep\n")
    with pytest.raises(assay.AssayError, match="Assay did not write it"):
        assay.window("sensor_0", tmp_path, workspace=copy)
    with pytest.raises(assay.AssayError, match="Assay did not write it"):
        assay.whatif(ROWS, "line=A", tmp_path / "mine.csv", workspace=copy)


@pytest.mark.slow
def test_the_command_line_and_kedro_give_one_window_and_count_each_check(workspace, tmp_path):
    table = Plant("curved", 2).draw(1500, measured=False)
    assay.train(table, "result", params=FAST, workspace=workspace)
    said = run_assay("window", "--adjust", "heat", "speed", "--out", tmp_path, cwd=workspace)
    assert "used 2 times" in said
    (workspace / "conf" / "local" / "parameters.yml").write_text("window: {adjust: [heat, speed]}")
    assert "used 3 times" in command(*KEDRO, "run", "--pipelines=window", cwd=workspace)
    first, second = (
        json.loads((each / "window.json").read_text()) for each in (tmp_path, workspace / "window")
    )
    assert first["ranges"] == second["ranges"] != {}
