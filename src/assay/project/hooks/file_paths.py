"""Handing files to a node as files. Kedro can give it only their contents."""

from pathlib import Path

from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Node

from assay.datasets.files import File
from assay.errors import AssayError
from assay.pipelines.wiring import TAKES_PATHS


class FilePaths:
    @hook_impl
    def before_node_run(self, node: Node, catalog: DataCatalog) -> dict[str, Path] | None:
        if TAKES_PATHS not in node.tags:
            return None
        paths = {}
        for name in node.inputs:
            dataset = catalog[name]
            if not isinstance(dataset, File):
                raise AssayError(
                    f'The catalog entry "{name}" is copied to MLflow from this machine. Give it '
                    "back its type from assay.datasets.files."
                )
            paths[name] = dataset.filepath
        return paths
