"""A team's own pipelines, which `kedro pipeline create` puts into a workspace's assay/pipelines."""

import os
import pkgutil
import sys
from importlib import import_module
from itertools import product
from pathlib import Path

import yaml
from kedro.pipeline import Pipeline

import assay.pipelines
from assay.errors import AssayError
from assay.pipelines import stages
from assay.project.workspace import Workspace

_OWN_FOLDER = str(Path(stages.__file__).parent)


def bootstrapped_workspace() -> Workspace | None:
    """Kedro does not tell a pipeline registry its project, but adds that to both import paths.

    A script that merely stands in a workspace has it in sys.path alone, and runs no team code.
    """
    exported = os.environ.get("PYTHONPATH", "")
    folders = (Workspace(Path(entry)) for entry in sys.path if entry and entry in exported)
    return next((folder for folder in folders if folder.exists), None)


def team_pipelines(workspace: Workspace | None) -> dict[str, Pipeline]:
    # As a second folder of the package, so that they import as Kedro's template expects.
    assay.pipelines.__path__[:] = _folders(workspace)
    return {name: _create(name) for name in _team_names(workspace)}


def team_parameters(workspace: Workspace, layers: list[Path], unknown: set[str]) -> set[str]:
    """Those of these top-level keys that are the team's. Any other is a misspelling."""
    if not unknown:
        return set()
    names = _team_names(workspace)
    declared = set(names)
    for layer, name in product(layers, names):
        if (file := layer / f"parameters_{name}.yml").exists():
            declared.update(yaml.safe_load(file.read_text(encoding="utf-8")) or {})
    if names and not unknown <= declared:
        # Only now is their code imported: a fault in it should not stop `assay predict`.
        inputs = [name for each in team_pipelines(workspace).values() for name in each.inputs()]
        keys = [name.removeprefix("params:") for name in inputs if name.startswith("params:")]
        declared.update(key.partition(".")[0] for key in keys)
    return unknown & declared


def _folders(workspace: Workspace | None) -> list[str]:
    return [_OWN_FOLDER, str(workspace.pipelines)] if workspace else [_OWN_FOLDER]


def _team_names(workspace: Workspace | None) -> list[str]:
    for name in stages.ALL:
        if workspace and (workspace.pipelines / name / "__init__.py").exists():
            raise AssayError(
                f'Assay has a pipeline "{name}" of its own. Rename {workspace.pipelines / name}.'
            )
    packages = [module.name for module in pkgutil.iter_modules(_folders(workspace)) if module.ispkg]
    return [name for name in packages if name not in stages.ALL]


def _create(name: str) -> Pipeline:
    return import_module(f"assay.pipelines.{name}").create_pipeline()
