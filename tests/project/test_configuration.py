import shlex

import pytest
from click.testing import CliRunner

import assay.api
from assay.command_line.commands import main
from assay.errors import AssayError
from assay.parameters.flags import from_flags, parse_params, repeat_command
from assay.parameters.trees import merged, nested
from assay.project.configuration import LayeredConfigLoader
from assay.project.workspace import Workspace
from benchmarks.in_memory import settings


def test_settings_merge_in_order_base_environment_local_flags(tmp_path):
    Workspace(tmp_path).create()
    layers = {
        "plant": "{folds: 4, test_size: 0.3, strategy: time}",
        "local": "{folds: 6, test_size: 0.4}",
    }
    for name, text in layers.items():
        (tmp_path / "conf" / name).mkdir()
        (tmp_path / "conf" / name / "parameters.yml").write_text(f"splitting: {text}")
    found = LayeredConfigLoader(
        tmp_path / "conf", "plant", {"splitting": {"folds": 7}}
    ).run_settings.parameters.splitting
    assert (found.validation, found.strategy, found.test_size, found.folds) == (
        "auto",
        "time",
        0.4,
        7,
    )
    Workspace(tmp_path).save_flags({"seed": 7})
    assert LayeredConfigLoader(tmp_path / "conf", "plant").run_settings.parameters.seed == 7
    (tmp_path / "conf" / "plant" / "parameters_table.yml").write_text("table: {path: other.csv}")
    assert LayeredConfigLoader(tmp_path / "conf", "plant").run_settings.parameters.seed == 42
    with pytest.raises(AssayError, match='Did you mean "plant"'):
        LayeredConfigLoader(tmp_path / "conf", "plnt")


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"effort": "quick"}, 'Did you mean "modelling.effort"'),
        ({"evaluation.requirements.recall": 0.85}, "write {min: 0.85}"),
        ({"splitting.folds": 1}, "splitting.folds: input should be greater"),
        ({"evaluation.requirements.recall": {}}, "needs a min"),
    ],
)
def test_bad_settings_are_named(params, message):
    with pytest.raises(AssayError, match=message):
        settings(params)


def test_params_keep_the_commas_inside_a_value():
    assert parse_params(["evaluation.threshold=cost:9,1,ingestion.drop=[a, b]"]) == {
        "evaluation.threshold": "cost:9,1",
        "ingestion.drop": ["a", "b"],
    }


def test_the_receipts_command_gives_the_same_settings(monkeypatch):
    params = {
        "ingestion.derived": {"heat": "a / `b c`"},
        "ingestion.time": False,
        "tuning.spaces.svm.C": [1, 2],
    }
    original = settings(
        params, table="a b.csv", target="it's $x", drop=["-1", "y"], threshold="cost:9,1"
    )
    seen = {}
    monkeypatch.setattr(assay.api, "train", lambda **options: seen.update(options))
    words = shlex.split(repeat_command(original.model_dump(), settings().model_dump()))
    assert CliRunner().invoke(main, words[1:]).exit_code == 0
    given, _, _ = (seen.pop(name) for name in ("params", "workspace", "env"))
    assert settings(merged(nested(given), from_flags(**seen))) == original


@pytest.mark.parametrize("login", ["ann:pw@", "KEY:ab/c+d@", "token@"])
def test_messages_hold_no_credentials(login):
    assert str(AssayError(f"s3://{login}host/a.csv?sig=1 failed")) == "s3://host/a.csv failed"


def test_numbers_in_params_mean_what_they_look_like():
    given = parse_params(["a=1e-4,b=4:00:00,c=007,d=[2.5e3, -3, null, true],e=1_000"])
    assert given == {"a": 1e-4, "b": "4:00:00", "c": "007", "d": [2500, -3, None, True], "e": 1000}
