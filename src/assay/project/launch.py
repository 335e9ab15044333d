"""Running a pipeline from outside Kedro's own command."""

from typing import Any

from kedro.framework.project import configure_project
from kedro.io import DataCatalog

from assay.parameters.trees import Tree
from assay.project.session import AssaySession
from assay.project.workspace import Workspace


def run_pipeline(workspace: Workspace, env: str | None, name: str, flags: Tree) -> DataCatalog:
    configure_project("assay")
    session: Any = AssaySession.create(
        workspace.path,
        save_on_close=False,
        env=env,
        runtime_params=flags | {"use_saved_flags": False},
    )
    session.run(pipeline_names=[name])
    return session.runner.catalog
