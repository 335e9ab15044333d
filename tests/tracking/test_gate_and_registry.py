import json
import shutil
import sys

import numpy as np
import pandas as pd
import pytest

import assay
from assay.project.store_access import open_registry
from tests.helpers import FAST, command, inspections, output


def failed_checks(workspace):
    gate = json.loads(output(workspace, "run_meta.json").read_text())["gate"]
    return [check["name"] for check in gate if not check["passed"]]


def champion(workspace):
    return assay.runs(workspace=workspace).query("alias == 'champion'")["version"].tolist()


def test_one_parent_run_holds_the_files_and_has_its_trials_as_children(trained):
    registry = open_registry(trained, None, None)
    version, client = registry.find("champion"), registry.store.client
    parent = client.get_run(version.run_id)
    children = registry.store.runs_tagged(f"tags.`mlflow.parentRunId` = '{version.run_id}'")
    assert len(children) == len(pd.read_csv(output(trained, "trials.csv"))) == 4
    assert all(child.data.params and "log_loss" in child.data.metrics for child in children)
    assert (parent.info.status, parent.data.params["seed"], version.tags["gate"]) == (
        "FINISHED",
        "42",
        "passed",
    )
    assert parent.inputs.dataset_inputs[0].dataset.name == "parts.csv"
    assert {"model", "report.html", "run_meta.json"} <= {
        file.path for file in client.list_artifacts(version.run_id)
    }


def test_an_export_scores_in_a_new_process_with_its_own_copy_of_the_code(trained, tmp_path):
    folder = assay.export(tmp_path / "model", workspace=trained)
    script = (
        "import sys, mlflow, pandas; sys.modules['kedro'] = None\n"
        "model = mlflow.pyfunc.load_model(sys.argv[1])\n"
        "model.predict(pandas.read_csv(sys.argv[2])).to_csv(sys.argv[3])\n"
        "assert sys.modules['assay'].__file__.startswith(sys.argv[1])"
    )
    command(
        sys.executable,
        "-c",
        script,
        folder,
        output(trained, "holdout_input.csv"),
        tmp_path / "out.csv",
    )
    expected = pd.read_csv(output(trained, "holdout_predictions.csv"))["score"]
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv")["score"], expected, atol=1e-12)
    assert all(
        "==" in line and "assay" not in line
        for line in (folder / "requirements.txt").read_text().split()
    )
    assert not list(folder.rglob("*.pkl"))


def test_a_new_threshold_needs_no_table_is_gated_and_can_be_rolled_back(copy):
    shutil.rmtree(copy / "data")
    old, new = assay.load(workspace=copy), assay.threshold("cost:20,1", workspace=copy)
    rows = inspections(50, 1).drop(columns="result")
    assert new.promoted and new.model.threshold < old.threshold
    assert new.model.predict(rows)["score"].equals(old.predict(rows)["score"])
    assert "used 2 times" in output(copy, "eval_summary.md").read_text()
    assert not assay.threshold("recall:0.999", workspace=copy).promoted
    assert (failed_checks(copy), champion(copy)) == (["Threshold policy"], [2])
    assay.promote(1, workspace=copy)
    assert assay.load(workspace=copy).threshold == old.threshold


@pytest.mark.parametrize(
    ("table", "options", "check"),
    [
        (inspections(3000, 1), {"drop": ["sensor_0", "sensor_1"]}, "No worse than the champion"),
        (
            inspections(1500, 1).rename(columns=lambda name: name.replace("sensor", "gauge")),
            {},
            "No worse than the champion",
        ),
        (inspections(1500, 1).assign(rework=lambda rows: rows["result"]), {}, "No open leak"),
        (
            inspections(),
            {"params": FAST | {"evaluation.requirements": {"latency_ms": {"max": 1e-6}}}},
            "Requirement: latency (ms)",
        ),
    ],
    ids=["worse", "unrelated", "leaking", "too slow"],
)
def test_the_champion_stays(copy, table, options, check):
    result = assay.train(table, "result", workspace=copy, **{"params": FAST} | options)
    assert (result.version, failed_checks(copy), champion(copy)) == ("2", [check], [1])


def test_the_champion_is_compared_only_on_rows_that_are_new_to_it(copy, trained):
    assay.train(trained.parent / "parts.csv", "result", params=FAST, seed=1, workspace=copy)
    old, new = (
        pd.read_csv(output(index, "split.csv"))["part"] == "test" for index in (trained, copy)
    )
    assert (
        f"On {(old & new).sum()} test rows that are new"
        in output(copy, "eval_summary.md").read_text()
    )


def test_a_test_result_that_contradicts_a_promise_fails_the_gate(workspace):
    test = inspections(1000, 1, "plain")
    test.loc[::5, "result"] = "fail"
    assay.train(
        inspections(1500, kind="plain"),
        "result",
        test=test,
        threshold="recall:0.9",
        params=FAST,
        workspace=workspace,
    )
    assert failed_checks(workspace) == ["Promise holds"]
    with pytest.raises(assay.AssayError, match=r"no champion.*--model latest"):
        assay.load(workspace=workspace)


def test_several_models_need_a_name(copy):
    assay.train(
        inspections(classes=0),
        "result",
        name="strength",
        params=FAST | {"evaluation.requirements.rmse.max": 9},
        workspace=copy,
    )
    assert assay.threshold(0.3, name="result", workspace=copy).promoted
    with pytest.raises(assay.AssayError, match="--name"):
        assay.load(workspace=copy)
    assert assay.load(name="strength", workspace=copy).task.name == "regression"
