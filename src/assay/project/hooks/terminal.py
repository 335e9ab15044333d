"""What the terminal shows: decisions as they are made, progress, and a short summary."""

import time
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.pipeline import Node, Pipeline
from rich.console import Console
from rich.text import Text

from assay.report import terminal_text
from assay.text.wording import counted

SECONDS_BETWEEN_LINES = 5
SUMMARISED = {"run_meta", "predictions", "monitor_summary", "window_summary", "before_and_after"}


class Terminal:
    def __init__(self, pipeline: Pipeline, catalog: Any) -> None:
        self.pipeline, self.catalog = pipeline, catalog
        self.out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
        self.err = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self.step = "Starting"
        self.status = self.err.status(self.step)
        self.last_line = time.monotonic()
        if "fitter" in pipeline.inputs():
            catalog["fitter"].on_progress = lambda done, total: self._progress(
                f"{done}/{total} fits"
            )
        for name in {"predictions", "before_and_after"} & pipeline.all_outputs():
            catalog[name].on_progress = lambda rows: self._progress(f"{rows:,} rows")
        if self.err.is_terminal:
            self.status.start()

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        self.step = node.name.rpartition(".")[2].replace("_", " ").capitalize()
        self.status.update(Text(self.step))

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
                file = self.catalog[dataset_name]
                self._say(terminal_text.notes(file.notes))
                self._say(
                    terminal_text.predicted(file.rows, file.flagged, file.audited, file.filepath)
                )
            case "before_and_after":
                file = self.catalog[dataset_name]
                self._say(terminal_text.notes(file.notes))
                self._say(terminal_text.what_if(file.tally, file.filepath))
            case "window_summary":
                self._say(terminal_text.window(data, self.catalog[dataset_name].filepath.parent))
            case "monitor_summary":
                self._say(terminal_text.monitored(data, self.catalog[dataset_name].filepath.parent))

    def finish(self) -> None:
        outputs = self.pipeline.all_outputs()
        if outputs & SUMMARISED:
            return
        self._say([("Done", f"{counted(len(self.pipeline.nodes), 'node')} ran.")])
        if "verdict" in outputs:
            self._say(terminal_text.unregistered(self.catalog.load("verdict").failures))

    def close(self) -> None:
        self.status.stop()

    def _progress(self, done: str) -> None:
        """A log file gets a line now and then instead of a spinner."""
        self.status.update(Text(f"{self.step}: {done}"))
        if not self.err.is_terminal and time.monotonic() > self.last_line + SECONDS_BETWEEN_LINES:
            self.last_line = time.monotonic()
            self.err.print(f"{self.step}: {done}")

    def _say(self, lines: terminal_text.Lines) -> None:
        self.status.stop()
        for label, text in lines:
            printable = "".join(letter if letter.isprintable() else " " for letter in text)
            self.out.print(Text.assemble((f"{label:10}", "bold"), printable))
        if self.err.is_terminal:
            self.status.start()
