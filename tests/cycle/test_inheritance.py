"""What a new version takes over from the champion, through a real store."""

import json

import pandas as pd
import pytest

import assay
from assay.project.store_access import open_registry
from tests.helpers import FAST, inspections, new_workspace, output, run_assay

DECISIONS = {"evaluation.requirements.roc_auc.min": 0.7, "evaluation.defect_rate": 0.03}


def export(path, sample):
    """With labels that Assay cannot guess, and a column that it must not use."""
    rows = inspections(1200, sample, "plain").replace({"fail": "B", "pass": "A"})
    rows.assign(rework=rows["result"]).to_csv(path, sep=";", decimal=",", index=False)
    return path


@pytest.fixture(scope="module")
def first_month(tmp_path_factory, empty_store):
    folder = tmp_path_factory.mktemp("cycle")
    path = new_workspace(folder / "workspace", empty_store)
    assert assay.train(
        export(folder / "january.csv", 0),
        "result",
        positive="B",
        drop=["rework", "sensor_5"],
        threshold="recall:0.8",
        params=FAST | DECISIONS | {"reading.decimal": "comma"},
        workspace=path,
    ).promoted
    return path


@pytest.fixture
def trained(first_month):
    return first_month


def summary(workspace):
    return json.loads(output(workspace, "run_meta.json").read_text())["summary"]


def test_a_second_training_keeps_the_decisions_until_others_are_given(copy, tmp_path):
    table = export(tmp_path / "february.csv", 1)
    given = {"positive": "B", "drop": "rework", "params": FAST, "workspace": copy}
    point = assay.train(table, "result", **given).model.operating_point
    assert (str(point.policy), point.given_rate) == ("recall:0.8", 0.03)
    assert summary(copy)["Inherited"] == (
        "from version 1: threshold policy recall:0.8 with 90% confidence; defect rate 0.03; "
        "required roc_auc at least 0.7"
    )

    result = assay.train(table, "result", threshold="max-f1", **given)
    assert (str(result.model.operating_point.policy), result.promoted) == ("max-f1", True)
    assert "gives up on misses" in summary(copy)["Changed"]
    assert open_registry(copy, None, None).find("3").tags["change"] == summary(copy)["Changed"]


def test_retraining_needs_only_the_table_and_compares_both_models(copy, trained, tmp_path):
    assay.train(inspections(classes=0), "sensor_0", name="other", params=FAST, workspace=copy)
    table = export(tmp_path / "february.csv", 1)
    said = run_assay("retrain", table, "--name", "result", "--workspace", copy)
    old, new = (assay.load(version, name="result", workspace=copy) for version in (1, "champion"))
    assert new.registration.version == 2
    assert (new.schema.input_names, new.schema.labels) == (
        old.schema.input_names,
        old.schema.labels,
    )
    for section in ("reading", "modelling", "splitting", "evaluation"):
        assert new.settings.values[section] == old.settings.values[section]

    rows = pd.read_csv(output(copy, "holdout_input.csv"), sep=None, engine="python")
    truth = pd.read_csv(output(copy, "holdout_predictions.csv"))["result"] == "B"
    for title, model in [("Champion", old), ("This one", new)]:
        flagged = model.predict(rows)["prediction"] == "B"
        counts = f"misses {(truth & ~flagged).sum()}, false calls {(flagged & ~truth).sum()},"
        assert f"{title} {counts} workload" in " ".join(said.split())


def test_a_threshold_can_start_from_a_version_that_is_not_the_champion(copy, tmp_path):
    table = export(tmp_path / "february.csv", 1)
    refused = assay.retrain(table, threshold=0.999999, workspace=copy)
    assert not refused.promoted
    result = assay.threshold("cost:50,1", model=2, workspace=copy)
    rows = inspections(20, 5, "plain").drop(columns="result")
    assert result.promoted
    assert result.model.predict(rows)["score"].equals(refused.model.predict(rows)["score"])
    assert "cost for 1,000" in summary(copy)["Champion"]


def test_retraining_without_a_model_names_the_next_step(workspace):
    with pytest.raises(assay.AssayError, match="assay train"):
        assay.retrain(inspections(), workspace=workspace)


def test_defects_under_a_new_label_are_refused(copy):
    rows = inspections(600, 1, "plain").replace({"fail": "B", "pass": "A"})
    rows.loc[(rows["result"] == "B") & (rows["sensor_1"] > 0), "result"] = "scrap"
    with pytest.raises(assay.AssayError, match='"scrap", which the champion does not know'):
        assay.retrain(rows, workspace=copy)


def test_a_flag_gives_a_column_another_role_and_leaves_the_others(workspace):
    def features(result):
        return set(result.model.schema.input_names)

    given = {"group": "batch", "keep": ["sensor_4", "sensor_5"], "params": FAST}
    first = assay.train(inspections(), "result", workspace=workspace, **given)
    rows = inspections(sample=1).assign(extra=lambda rows: rows["sensor_3"] ** 2)
    with pytest.raises(assay.AssayError, match='"batch"'):
        assay.retrain(rows.drop(columns="batch"), workspace=workspace)
    second = assay.retrain(rows, drop=["batch", "sensor_4"], keep="extra", workspace=workspace)
    assert features(second) == features(first) - {"sensor_4"} | {"extra"}
    assert second.model.settings.values["ingestion"]["keep"] == ["sensor_5", "extra"]
