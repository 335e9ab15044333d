from typing import Any

from assay.evaluation.holdout import identity_of
from assay.evaluation.training_archive import TrainingArchive
from assay.improvement.factors import Box
from assay.improvement.process import Process
from assay.improvement.search import Surface, best_box
from assay.improvement.window import Window, checked_on, estimate_window
from assay.model.model import Model
from assay.parameters.sections import WindowSettings
from assay.report import pages
from assay.report.window_text import WindowText
from assay.tables.splitting.subsets import Subset


def recall_process(
    version: tuple[Model, TrainingArchive], settings: WindowSettings
) -> tuple[Process, Subset]:
    model, archive = version
    return Process.of(model, archive, settings), archive.test


def map_settings(process: Process) -> Surface:
    return Surface.fit(process)


def search_ranges(surface: Surface) -> Box:
    return best_box(surface)


def estimate_gain(surface: Surface, box: Box) -> Window:
    return estimate_window(surface, box)


def check_on_test_rows(
    window: Window, test: Subset, earlier_uses: dict[str, int]
) -> tuple[Window, dict[str, int]]:
    """Without a gain there is nothing to check, and the test rows stay unused."""
    if not window.has_gain:
        return window, {}
    identity = identity_of(test)
    uses = earlier_uses.get(identity, 0) + 1
    return checked_on(window, test, uses), {identity: uses}


def write_window(window: Window) -> tuple[str, dict[str, Any]]:
    text = WindowText(window)
    return pages.window(text), text.as_json()
