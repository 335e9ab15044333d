"""Joins, curves and history through every way in."""

import json

import pandas as pd
import pytest

import assay
from assay.tables.example import TARGET
from assay.tables.example_cell import weld_cell
from benchmarks.in_memory import settings
from benchmarks.processes import ASSAY, background, free_port
from tests.helpers import FAST, ask, inspections, new_workspace, run_assay

pytestmark = pytest.mark.slow
QUICK = FAST | {"modelling.candidates": {"pls": {}}}


def month(folder, seed):
    """The process, the lab, the curves, and a log of the gas flow."""
    given = settings({"data_generation.rows": 400, "data_generation.failure_rate": 0.2})
    welds, lab, currents = weld_cell(given.data_generation, seed)
    welds["inspection_date"] += pd.Timedelta(days=30 * seed)
    welds["batch_id"] += f"_{seed}"
    logged = welds["inspection_date"] - pd.Timedelta(minutes=5)
    gas = pd.DataFrame({"logged_at": logged, "gas_flow": 12 + welds["voltage"] % 1})
    tables = {"welds": welds, "lab": lab, "currents": currents, "gas": gas}
    for name, table in tables.items():
        table.to_csv(folder / f"{name}_{seed}.csv", index=False)
    return {name: folder / f"{name}_{seed}.csv" for name in tables}


@pytest.fixture(scope="module")
def plant(tmp_path_factory, empty_store):
    folder = tmp_path_factory.mktemp("plant")
    workspace, files = new_workspace(folder / "workspace", empty_store), month(folder, 0)
    result = assay.train(
        files["welds"],
        TARGET,
        join=[files["lab"], files["gas"]],
        on="weld_id",
        within="1h",
        curves=files["currents"],
        history=True,
        params=QUICK,
        workspace=workspace,
    )
    assert result.promoted
    return workspace, month(folder, 1)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_command_python_and_the_server_agree_without_the_lab(plant, tmp_path):
    workspace, files = plant
    model = assay.load(workspace=workspace)
    expected = model.predict(files["welds"], join=files["gas"], curves=files["currents"])
    others = ["--join", files["gas"], "--curves", files["currents"]]
    run_assay("predict", files["welds"], *others, "--out", tmp_path / "out.csv", cwd=workspace)
    pd.testing.assert_series_equal(pd.read_csv(tmp_path / "out.csv")["score"], expected["score"])

    def records(name):
        return json.loads(pd.read_csv(files[name]).to_json(orient="records"))

    request = {"dataframe_records": records("welds"), "curves": records("currents")}
    with background(*ASSAY, "serve", "--port", port := free_port(), port=port, cwd=workspace):
        status, refusal = ask(port, "/invocations", json.dumps(request))
        assert status == 400 and "gas_0.csv" in refusal["message"]
        _, answer = ask(port, "/invocations", json.dumps(request | {"join": [records("gas")]}))
    pd.testing.assert_series_equal(pd.DataFrame(answer["predictions"])["score"], expected["score"])


def test_monitoring_and_retraining_take_the_same_raw_tables(plant):
    workspace, files = plant
    others = {"join": [files["gas"], files["lab"]], "curves": files["currents"]}
    check = assay.monitor(files["welds"], workspace=workspace, **others)
    assert check["performance"]
    with pytest.raises(assay.AssayError, match=r"trained with --join for .* and --curves"):
        assay.retrain(files["welds"], workspace=workspace)
    newer = assay.retrain(files["welds"], workspace=workspace, **others)
    assert newer.model.schema.history and len(newer.model.schema.joins) == 2
    assert "Compared" in json.loads((newer.report.parent / "run_meta.json").read_text())["summary"]
    assert assay.threshold("0.3", model="latest", workspace=workspace).model.threshold == 0.3


def test_a_folder_gives_the_same_model_as_its_rows_in_one_file(trained, workspace, tmp_path):
    rows, params = inspections(), FAST | {"tuning.trials": 4}
    (folder := tmp_path / "days").mkdir()
    rows[:250].to_csv(folder / "9.csv", index=False)
    rows[250:].to_excel(folder / "10.xlsx", index=False)
    model = assay.train(folder, "result", params=params, workspace=workspace).model
    new = inspections(50, 1).drop(columns="result")
    pd.testing.assert_frame_equal(model.predict(new), assay.load(workspace=trained).predict(new))
