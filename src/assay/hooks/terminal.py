"""What the terminal shows: decisions as they are made, progress, and a short summary."""

import time
from contextlib import ExitStack
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node
from rich.console import Console
from rich.text import Text

from assay.report import terminal_text

SECONDS_BETWEEN_LINES = 5


class Terminal:
    def __init__(self, cleanup: ExitStack) -> None:
        self.out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
        self.err = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self.status, self.step = self.err.status("Starting"), ""
        self.cleanup, self.started = cleanup, time.monotonic()
        self.last_line = self.started

    @hook_impl
    def before_pipeline_run(self, pipeline: Pipeline, catalog: Any) -> None:
        self.catalog = catalog
        if self.err.is_terminal:
            self.cleanup.enter_context(self.status)
        if "fitter" in pipeline.inputs():
            self.catalog.load("fitter").on_progress = lambda done, all_: self._progress(
                f"{done}/{all_} fits"
            )
        if "predictions" in pipeline.outputs():
            self.catalog["predictions"].on_progress = lambda rows: self._progress(f"{rows:,} rows")

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        self.step = node.name.rpartition(".")[2].replace("_", " ").capitalize()
        self.status.update(Text(self.step))

    def _progress(self, done: str) -> None:
        """A log file gets a line now and then instead of a spinner."""
        self.status.update(Text(f"{self.step}: {done}"))
        if not self.err.is_terminal and time.monotonic() > self.last_line + SECONDS_BETWEEN_LINES:
            self.last_line = time.monotonic()
            self.err.print(f"{self.step}: {done}")

    @hook_impl
    def after_dataset_saved(self, dataset_name: str, data: Any) -> None:
        match dataset_name:
            case "typed_table":
                self._say(terminal_text.decisions(data))
            case "data_review":
                self._say(terminal_text.split(data))
            case "run_meta":
                self._say(terminal_text.summary(data, self.catalog["report"].filepath))
            case "predictions":
                file = self.catalog["predictions"]
                self._say([("Note", note) for note in self.catalog["new_rows"].notes])
                self._say(terminal_text.predicted(file.rows, file.flagged, file.filepath))
            case "monitor_summary":
                self._say(terminal_text.monitored(data, self.catalog[dataset_name].filepath.parent))

    @hook_impl
    def after_dataset_loaded(self, dataset_name: str, data: Any) -> None:
        if dataset_name == "monitored_rows":
            self._say([("Note", note) for note in data.notes])

    @hook_impl
    def after_pipeline_run(self, pipeline: Pipeline) -> None:
        if not pipeline.all_outputs() & {"run_meta", "predictions", "monitor_summary"}:
            stages = dict.fromkeys(str(node.namespace) for node in pipeline.nodes)
            self._say([("Done", f"{', '.join(stages)}. The files are under data/.")])

    def _say(self, lines: list[tuple[str, str]]) -> None:
        self.status.stop()
        for label, text in lines:
            printable = "".join(letter if letter.isprintable() else " " for letter in text)
            self.out.print(Text.assemble((f"{label:10}", "bold"), printable))
        if self.err.is_terminal:
            self.status.start()
