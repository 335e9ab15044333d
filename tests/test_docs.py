"""The commands, code and settings in the docs, and the notebooks, on a smaller plan."""

import os
import re
import sys
from pathlib import Path

import pytest
import yaml

from assay.parameters.trees import nested
from benchmarks.in_memory import settings
from benchmarks.processes import free_port
from tests.helpers import FAST, ROOT, command, inspections, new_workspace

GUIDES = [
    "your-data",
    "production",
    "cycle",
    "thresholds",
    "limits",
    "improving",
    "configuration",
    "reference",
    "extending",
    "linked-data",
]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory, empty_store):
    """Stands in for a clone in which the README's first command has run."""
    folder = tmp_path_factory.mktemp("checkout")
    for workspace in (
        folder,
        folder / "assay-workspace",
        folder / "cell-workspace",
        folder / "limits-workspace",
    ):
        new_workspace(workspace, empty_store)
        (workspace / "conf" / "local").mkdir()
        (workspace / "conf" / "local" / "parameters.yml").write_text(yaml.dump(nested(FAST)))
    (folder / "src" / "assay").mkdir(parents=True)
    (folder / "notebooks").mkdir()
    shell(blocks(PAGES[0], "sh")[0].splitlines()[0].rpartition(".venv/bin/")[2], folder)
    return folder


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n" + script.replace(
        "8000", str(free_port())
    )
    return command("bash", "-e", "-c", script, cwd=folder, env=os.environ | {"PATH": path})


@pytest.mark.slow
def test_the_commands_and_code_run(checkout):
    guides = [ROOT / "docs" / f"{name}.md" for name in GUIDES]
    assert {page for page in PAGES[1:] if blocks(page, "sh") or blocks(page, "python")} == set(
        guides
    )
    for page in guides:
        for script in blocks(page, "sh"):
            assert shell(script, checkout)
        for code in blocks(page, "python"):
            # Other tests give these a package and arguments.
            if "from .nodes" not in code and "sys.argv" not in code:
                command(sys.executable, "-c", code, cwd=checkout)


@pytest.mark.slow
def test_the_schedulers_script_tells_when_a_person_is_needed(copy):
    (script,) = blocks(ROOT / "docs" / "cycle.md", "python")
    for sample, shift, status in [(1, 0, 0), (2, 3, 1)]:
        rows = inspections(1000, sample)
        rows.assign(sensor_4=rows["sensor_4"] + shift).to_csv(copy / "new.csv", index=False)
        said = command(sys.executable, "-c", script, "new.csv", "new.csv", cwd=copy, status=status)
        assert "Compared" in said


def test_the_settings_are_valid_and_the_links_lead_somewhere():
    for page in PAGES:
        for given in map(yaml.safe_load, blocks(page, "yaml")):
            is_other = given.keys() & {"storage", "database", "spc", "control_limits"}
            assert is_other or settings(given) != settings()
        for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
            assert (page.parent / link).exists(), link


def test_every_finding_is_documented():
    source = "".join(path.read_text() for path in (ROOT / "src").rglob("*.py"))
    codes = set(re.findall(r'(?:Finding|leak)\(\s*"(\w+)"', source))
    assert len(codes) > 15
    assert codes <= set(re.findall(r"`(\w+)`", (ROOT / "docs" / "findings.md").read_text()))


@pytest.mark.parametrize(
    "path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem
)
@pytest.mark.slow
def test_the_notebooks_run(path, checkout):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbclient.execute(nbformat.read(path, 4), cwd=checkout / "notebooks", timeout=200)
    assert notebook.cells[-2].outputs
