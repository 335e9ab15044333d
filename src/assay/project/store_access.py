"""Finding a workspace's registered versions."""

import os
from pathlib import Path

from assay.parameters.flags import from_flags
from assay.parameters.trees import Tree
from assay.project.configuration import LayeredConfigLoader
from assay.project.workspace import Workspace
from assay.tracking.registry import Registry


def locating(workspace: Workspace, name: str | None) -> Tree:
    """The flags that find a model's versions. All else comes from the version that is found.

    A version cannot say where it is stored, so a server that `assay train` got as a flag stays.
    """
    saved = workspace.saved_flags()
    server = {"tracking": saved["tracking"]} if "tracking" in saved else {}
    return server | from_flags(name=name)


def open_registry(workspace: str | Path | None, env: str | None, name: str | None) -> Registry:
    home = Workspace.trained(workspace, env)
    flags = locating(home, name) | {"use_saved_flags": False}
    conf = LayeredConfigLoader(home.path / "conf", env or os.environ.get("KEDRO_ENV"), flags)
    return conf.registry(conf.run_settings.parameters)
