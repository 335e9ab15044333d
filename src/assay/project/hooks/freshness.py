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
from kedro.pipeline import Node, Pipeline

from assay.datasets.files import File
from assay.datasets.user_tables import UserTables
from assay.errors import AssayError
from assay.pipelines import stages
from assay.project.workspace import Workspace
from assay.storage.files import write_text

UNSTAMPED = ("params:name",)


class Freshness:
    def __init__(self, workspace: Workspace, catalog: DataCatalog) -> None:
        self.file, self.catalog = workspace.path / "data" / ".stamps.json", catalog
        self.settings = catalog.load("run_settings").parameters
        self.maker = {name: node for node in stages.training().nodes for name in node.outputs}
        self.stamps = json.loads(self.file.read_text()) if self.file.exists() else {}
        self._expected: dict[str, str] = {}
        self._is_new_threshold = False
        self._before_restoring: dict[str, tuple[str, bytes]] = {}

    def refuse_stale_inputs(self, pipeline: Pipeline) -> None:
        """A team's own nodes read whatever the latest run left."""
        self._is_new_threshold = any(node.namespace == "threshold" for node in pipeline.nodes)
        own = [node for node in pipeline.nodes if node.namespace in stages.TRAINING]
        needed = pipeline.inputs() & {name for node in own for name in node.inputs}
        if not (stale := list(filter(self._is_stale, needed))):
            return
        upstream = stages.training().to_outputs(*stale).all_outputs()
        first = min(_position(self.maker[name]) for name in upstream if self._is_stale(name))
        last = max(first, *map(_position, own))
        raise AssayError(
            f"What {stages.TRAINING[first]} saved is missing, or came from other data or "
            f"settings. Run it again: --pipelines {','.join(stages.TRAINING[first : last + 1])}"
        )

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        stamped = [name for name in node.outputs if name in self.stamps]
        for name in stamped:
            stamp = self.stamps.pop(name)
            if node.namespace == "threshold" and (content := self._content(name)):
                self._before_restoring[name] = (stamp, content)
        if stamped:
            self._save()

    @hook_impl
    def after_dataset_saved(self, dataset_name: str, node: Node) -> None:
        if not self._is_saved(dataset_name):
            return
        if not self._is_new_threshold:
            if node == self.maker[dataset_name]:
                self.stamps[dataset_name] = self._stamp(dataset_name)
                self._save()
        elif dataset_name in self._before_restoring:
            # A new threshold follows the champion's settings, not the workspace's, so it stamps
            # nothing. But a file that it has restored to the very same bytes is as good as before.
            stamp, content = self._before_restoring.pop(dataset_name)
            if content == self._content(dataset_name):
                self.stamps[dataset_name] = stamp
                self._save()

    def _is_saved(self, name: str) -> bool:
        """Whether a training makes this dataset and keeps it in a file."""
        dataset = self.catalog.get(name) if name in self.maker else None
        return isinstance(dataset, File) or (
            isinstance(dataset, UserTables) and bool(dataset.sources)
        )

    def _is_stale(self, name: str) -> bool:
        if not self._is_saved(name):
            return False
        return not self.catalog.exists(name) or self.stamps.get(name) != self._stamp(name)

    def _stamp(self, name: str) -> str:
        if name not in self._expected:
            facts: Any = None
            if name in self.maker:
                facts = [self._stamp(source) for source in self.maker[name].inputs]
            elif name.startswith("params:") and name not in UNSTAMPED:
                facts = attrgetter(name.removeprefix("params:"))(self.settings)
            elif isinstance(table := self.catalog.get(name), UserTables):
                facts = table.digests
            self._expected[name] = hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
        return self._expected[name]

    def _content(self, name: str) -> bytes | None:
        dataset = self.catalog.get(name)
        if isinstance(dataset, File) and dataset.exists():
            return hashlib.sha256(dataset.filepath.read_bytes()).digest()
        return None

    def _save(self) -> None:
        write_text(self.file, json.dumps(self.stamps))


def _position(node: Node) -> int:
    return stages.TRAINING.index(str(node.namespace))
