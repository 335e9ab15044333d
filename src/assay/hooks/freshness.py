"""Refusing a partial run whose saved inputs came from other data or other settings.

A dataset's stamp is a hash of the tables and settings upstream of it. It is removed before the
dataset is written and recorded afterwards, so a run that is killed leaves no false stamp.
"""

import hashlib
import json
from operator import attrgetter
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from assay.datasets.files import File
from assay.datasets.user_tables import UserTable
from assay.errors import AssayError
from assay.files import write_text
from assay.pipelines import stages

UNSTAMPED = ("parameters", "params:name")


class Freshness:
    @hook_impl
    def after_context_created(self, context: Any) -> None:
        self.file = context.project_path / "data" / ".stamps.json"
        self.settings = context.config_loader.parameters

    @hook_impl
    def before_pipeline_run(self, pipeline: Pipeline, catalog: DataCatalog) -> None:
        self.catalog, self.whole = catalog, stages.training()
        self.maker = {name: node for node in self.whole.nodes for name in node.outputs}
        self.stamps = json.loads(self.file.read_text()) if self.file.exists() else {}
        self.expected: dict[str, str] = {}
        self.restoring = "champion_study" in pipeline.inputs()
        if stale := [name for name in pipeline.inputs() if self._is_stale(name)]:
            upstream = self.whole.to_outputs(*stale)
            behind = {
                self.maker[name].namespace
                for name in upstream.all_outputs()
                if self._is_stale(name)
            }
            asked = {node.namespace for node in pipeline.nodes} & set(stages.TRAINING)
            first = min(stages.TRAINING.index(stage) for stage in behind if stage)
            last = max(first, *(stages.TRAINING.index(stage) for stage in asked if stage))
            raise AssayError(
                f"What {stages.TRAINING[first]} saved is missing, or came from other data or "
                f"settings. Run it again: --pipelines {','.join(stages.TRAINING[first : last + 1])}"
            )

    def _is_stale(self, name: str) -> bool:
        dataset = self.catalog.get(name) if name in self.maker else None
        if isinstance(dataset, UserTable):
            return bool(dataset.path) and self.stamps.get(name) != self._stamp(name)
        if isinstance(dataset, File) and dataset.filepath.suffix:
            return not dataset.exists() or self.stamps.get(name) != self._stamp(name)
        return False

    def _stamp(self, name: str) -> str:
        if name not in self.expected:
            if name in self.maker:
                facts: Any = [self._stamp(source) for source in self.maker[name].inputs]
            elif name.startswith("params:") and name not in UNSTAMPED:
                facts = attrgetter(name.removeprefix("params:"))(self.settings)
            else:
                # A new threshold needs no table, and the table may be gone by then.
                facts = self._digest(self.catalog.get(name))
            self.expected[name] = hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
        return self.expected[name]

    def _digest(self, dataset: Any) -> str | None:
        if not isinstance(dataset, UserTable):
            return None
        key = f"digest of {dataset.name}"
        if not self.restoring:
            self.stamps[key] = dataset.digest
        return self.stamps.get(key)

    @hook_impl
    def before_node_run(self, node: Node, inputs: dict[str, Any]) -> None:
        _, recalled = inputs.get("champion_study", (None, None))
        # The earlier stages' files stay valid only if they are this very champion's.
        if recalled and self.stamps.get("started") != recalled.receipt["started"]:
            self.stamps = {k: v for k, v in self.stamps.items() if k not in self.maker}
        if outputs := self.maker.keys() & set(node.outputs):
            self._record({k: v for k, v in self.stamps.items() if k not in outputs})

    @hook_impl
    def after_dataset_saved(self, dataset_name: str, data: Any) -> None:
        if dataset_name in self.maker:
            origin = {"started": data.receipt["started"]} if dataset_name == "study" else {}
            self._record(self.stamps | origin | {dataset_name: self._stamp(dataset_name)})

    def _record(self, stamps: dict[str, Any]) -> None:
        self.stamps = stamps
        write_text(self.file, json.dumps(stamps))
