"""Whatever can be refused before training is refused here, and what a run holds is opened."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline

from assay.assessment.policies import Policy
from assay.assessment.tasks import task_of
from assay.datasets.files import File
from assay.datasets.registry import InStore, ModelInUse
from assay.datasets.user_tables import UserTable
from assay.errors import AssayError
from assay.learning.recipes import check_space, named_recipes
from assay.model.gate import check_settings
from assay.parameters import Parameters

READ_ONLY_STAGES = {"inference", "monitoring"}


class Preflight:
    def __init__(self, cleanup: ExitStack) -> None:
        self.cleanup = cleanup

    @hook_impl
    def after_context_created(self, context: Any) -> None:
        self.conf = context.config_loader
        self.settings: Parameters = self.conf.parameters
        Policy.parse(self.settings.evaluation.threshold)
        named_recipes(self.settings.modelling)
        for family, space in self.settings.tuning.spaces.items():
            check_space(family, space)

    @hook_impl
    def before_pipeline_run(self, pipeline: Pipeline, catalog: DataCatalog) -> None:
        stages = {node.namespace for node in pipeline.nodes}
        if stages & READ_ONLY_STAGES and not self.settings.inference.table:
            command = "predict" if "inference" in stages else "monitor"
            raise AssayError(f"Name the new rows with inference.table, or use `assay {command}`.")
        if stages - READ_ONLY_STAGES:
            self.cleanup.enter_context(self.conf.workspace.locked())
        _refuse_overwriting_inputs(pipeline, catalog)
        catalog["default_settings"] = self.conf.defaults
        datasets = [catalog.get(name) for name in sorted(pipeline.datasets())]
        for dataset in datasets:
            if isinstance(dataset, InStore) and not isinstance(dataset, ModelInUse):
                dataset.store.prepare()
                break
        if "fitter" in pipeline.inputs():
            self.cleanup.callback(catalog.load("fitter").close)

    @hook_impl
    def before_dataset_saved(self, dataset_name: str, data: Any) -> None:
        """Some settings can be checked only once the task is known."""
        if dataset_name in ("typed_table", "unfinished_model"):
            task = task_of(data.schema)
            check_settings(task, self.settings.evaluation)
            if dataset_name == "typed_table":
                task.checked_metric(self.settings.modelling.metric)


def _refuse_overwriting_inputs(pipeline: Pipeline, catalog: DataCatalog) -> None:
    outputs = [catalog.get(name) for name in pipeline.all_outputs()]
    written = {output.filepath.resolve() for output in outputs if isinstance(output, File)}
    for table in map(catalog.get, pipeline.inputs()):
        if isinstance(table, UserTable) and table.path and Path(table.path).resolve() in written:
            raise AssayError(f"This run would write over its input {table.name}. Use a copy of it.")
