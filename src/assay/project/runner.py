"""What surrounds the nodes of a run: the lock, the workers and the run's own hooks.

Kedro calls no hook after Ctrl-C, so whatever must be closed is opened here.
"""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from kedro.io import DataCatalog
from kedro.pipeline import Pipeline
from kedro.runner import AbstractRunner, SequentialRunner
from pluggy import PluginManager

from assay.datasets.files import File
from assay.datasets.registry import InStore, OfAVersion
from assay.datasets.user_tables import UserFiles
from assay.errors import AssayError
from assay.pipelines import stages
from assay.project.hooks.freshness import Freshness
from assay.project.hooks.terminal import Terminal
from assay.project.workspace import Workspace

DEFAULT = "__default__"
# kedro-viz's hooks, which would show any named pipeline's run as that of the whole training.
VIZ_PLUGINS = ("kedro-dataset-stats", "pipeline-run-hook")


class WorkspaceRunner(SequentialRunner):
    """Leaves the nodes themselves to the runner that was asked for."""

    catalog: DataCatalog

    def __init__(self, inner: AbstractRunner, workspace: Workspace, names: list[str]) -> None:
        super().__init__()
        self.inner, self.workspace, self.names = inner, workspace, names

    def __repr__(self) -> str:
        # By this, kedro-viz tells that the run is sequential.
        return repr(self.inner)

    def run(  # type: ignore[override]
        self, pipeline: Pipeline, catalog: DataCatalog, hooks: PluginManager, **options: Any
    ) -> dict[str, Any]:
        self.catalog = catalog
        if self.names != [DEFAULT]:
            for name in VIZ_PLUGINS:
                hooks.unregister(name=name)
        with ExitStack() as cleanup:
            if any(node.namespace not in stages.SCORING for node in pipeline.nodes):
                cleanup.enter_context(self.workspace.locked())
            _refuse_overwriting_inputs(pipeline, catalog)
            freshness = Freshness(self.workspace, catalog)
            freshness.refuse_stale_inputs(pipeline)
            _prepare_store(pipeline, catalog)
            terminal = cleanup.enter_context(closing(Terminal(pipeline, catalog)))
            if "fitter" in pipeline.inputs():
                cleanup.callback(catalog.load("fitter").close)
            hooks.register(freshness)
            hooks.register(terminal)
            outputs = self.inner.run(pipeline, catalog, hooks, **options)
            terminal.finish()
            return outputs


def _refuse_overwriting_inputs(pipeline: Pipeline, catalog: DataCatalog) -> None:
    outputs = [catalog.get(name) for name in pipeline.all_outputs()]
    written = {output.filepath.resolve() for output in outputs if isinstance(output, File)}
    inputs = [each for each in map(catalog.get, pipeline.inputs()) if isinstance(each, UserFiles)]
    for place in (source.location for each in inputs for source in each.sources):
        if Path(place).resolve() in written:
            raise AssayError(f"This run would write over its input {place}. Use a copy of it.")


def _prepare_store(pipeline: Pipeline, catalog: DataCatalog) -> None:
    """A model in use may be an exported folder, which needs no store."""
    for dataset in map(catalog.get, sorted(pipeline.datasets())):
        if isinstance(dataset, InStore) and not isinstance(dataset, OfAVersion):
            dataset.store.prepare()
            return
