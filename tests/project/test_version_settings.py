"""A version carries the settings that made it, and commands that use it start from those."""

import io
import shutil

import pandas as pd
import pytest

import assay
from assay.parameters.sections import ReadingSettings
from assay.parameters.trees import merged
from assay.parameters.versions import RunSettings
from assay.project.workspace import Workspace
from assay.tables.formats.reading import read_table
from benchmarks.in_memory import settings, train
from tests.helpers import FAST, KEDRO, command, inspections, new_workspace

REQUIRED = {"evaluation.requirements.recall.min": 0.5}
AWKWARD = {"reading.header_row": 2, "reading.delimiter": ";", "reading.encoding": "iso8859_2"}


def polish(rows):
    return rows.assign(line=rows["line"].map({"A": "Łódź", "B": "Gdańsk", "C": "Toruń"}))


def export_of(rows, path):
    """Only the AWKWARD settings read it: a line above the header is as wide as the header."""
    text = ";".join(["x"] * rows.shape[1]) + "\n" + polish(rows).to_csv(index=False, sep=";")
    path.write_bytes(text.encode("iso8859_2"))
    return path


@pytest.fixture(scope="module")
def after_a_rejected_run(tmp_path_factory, empty_store):
    folder = tmp_path_factory.mktemp("settings")
    workspace = new_workspace(folder / "workspace", empty_store)
    # This name means nothing to Assay.
    table = export_of(inspections(), folder / "holdout_input.csv")
    params = FAST | REQUIRED | AWKWARD | {"monitoring.drift_size": 99}
    assert assay.train(table, "result", params=params, workspace=workspace).promoted
    leaking = inspections().assign(rework=lambda rows: rows["result"])
    assert not assay.train(leaking, "result", params=FAST, workspace=workspace).promoted
    return workspace


@pytest.fixture
def plant(after_a_rejected_run, tmp_path):
    return shutil.copytree(after_a_rejected_run, tmp_path / "workspace")


def write_local(workspace, text):
    (workspace / "conf" / "local" / "parameters.yml").write_text(text)


@pytest.mark.slow
def test_a_new_threshold_keeps_the_champions_requirements_and_leaves_the_flags_alone(plant):
    flags = Workspace(plant).flags_file.read_bytes()
    assert not assay.threshold(0.95, workspace=plant).promoted
    printed = command(
        *KEDRO, "run", "--pipelines=threshold", "--params=evaluation.threshold=0.95", cwd=plant
    )
    assert "The recall must be at least 0.5" in printed
    assert assay.load(workspace=plant).threshold < 0.95
    assert Workspace(plant).flags_file.read_bytes() == flags


def test_an_edit_in_conf_applies_and_a_flag_takes_a_requirement_out_for_good(plant):
    write_local(plant, "evaluation: {requirements: {precision: {min: 0.99}}}")
    assert not assay.threshold(0.2, workspace=plant).promoted
    dropped = {"evaluation.requirements.precision": None}
    assert assay.threshold(0.2, params=dropped, workspace=plant).promoted
    result = assay.threshold(0.21, workspace=plant)
    assert result.promoted
    assert list(result.model.settings.values["evaluation"]["requirements"]) == ["recall"]


def test_each_version_reads_files_as_it_was_trained_to(plant, tmp_path):
    rows = inspections(300, 1)
    new = rows.drop(columns="result")
    awkward, plain = export_of(new, tmp_path / "awkward.csv"), tmp_path / "plain.csv"
    polish(new).to_csv(plain, index=False)
    model = assay.load(workspace=plant)
    expected = model.predict(polish(new))
    assert expected["unfamiliar"].mean() < 0.1
    folder = assay.export(tmp_path / "export", workspace=plant)
    for table in (awkward, plain):
        pd.testing.assert_frame_equal(model.predict(table), expected)
        for where in ({"workspace": plant}, {"workspace": tmp_path, "model": folder}):
            scored = assay.predict(table, tmp_path / "out.csv", **where)
            pd.testing.assert_frame_equal(pd.read_csv(scored), expected)
    with pytest.raises(assay.AssayError, match="lacks the columns"):
        assay.predict(awkward, tmp_path / "out.csv", model=2, workspace=plant)

    shifted = export_of(rows.assign(sensor_4=rows["sensor_4"] + 2), tmp_path / "shifted.csv")
    assert not any(row["alarm"] for row in assay.monitor(shifted, workspace=plant)["drift"])
    usual = assay.monitor(shifted, params={"monitoring.drift_size": 0.25}, workspace=plant)
    assert usual["alarms"][0]["columns"] == ["sensor_4"]


def test_a_file_in_the_named_encoding_is_not_taken_for_a_plain_one(plant, tmp_path):
    new = polish(inspections(50, 1).drop(columns="result"))
    model = assay.load(workspace=plant)
    reading = ReadingSettings.automatic().model_copy(update={"encoding": "iso8859_2"})
    content = io.BytesIO(new.to_csv(index=False).encode("iso8859_2"))
    table = read_table(content, "new.csv", reading, model.schema.input_names)
    assert table.cells["line"].tolist() == new["line"].tolist()


def test_a_line_in_conf_that_a_flag_overrode_stays_overridden():
    def run(from_files, **flags):
        return RunSettings(
            settings(merged(from_files, flags)), settings().model_dump(), from_files, flags
        )

    comma, point = {"reading": {"decimal": "comma"}}, {"decimal": "point"}
    version = run(comma, reading=point).to_carry()
    assert run(comma).starting_from(version).parameters.reading.decimal == "point"
    assert run({}).starting_from(version).parameters.reading.decimal == "point"
    edited = {"reading": {"decimal": None}}
    assert run(edited).starting_from(version).parameters.reading.decimal is None


@pytest.mark.slow
def test_stages_run_on_after_a_new_threshold(copy):
    assay.threshold("cost:20,1", workspace=copy)
    refusal = command(*KEDRO, "run", "--pipelines=reporting", cwd=copy, status=2)
    assert "--pipelines evaluation,reporting" in refusal
    command(*KEDRO, "run", "--pipelines=evaluation,reporting,registration", cwd=copy)


def test_a_decimal_comma_of_the_export_is_not_forced_on_a_plain_file(tmp_path):
    model = train(inspections(), params=FAST | {"reading.decimal": "comma"}, target="result").model
    rows = inspections(5, 1).drop(columns="result")
    rows[[f"sensor_{number}" for number in range(6)]] = 1.125
    rows.to_csv(tmp_path / "plain.csv", index=False)
    assert model.predict(tmp_path / "plain.csv")["score"].equals(model.predict(rows)["score"])
