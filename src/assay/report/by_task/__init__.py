"""The parts of the report that differ by task. Their templates are in templates/by_task."""

from collections.abc import Callable
from typing import NamedTuple

from assay.evaluation.result import EvaluationResult
from assay.report.by_task import binary, multiclass, regression
from assay.report.drawing import Figure
from assay.report.headline import Headline
from assay.tasks import Binary, Multiclass, Regression


class TaskReport(NamedTuple):
    headline: Callable[[EvaluationResult], Headline]
    holdout_charts: Callable[[EvaluationResult], dict[str, Figure]]


TASK_REPORTS = {
    Binary.name: TaskReport(binary.headline, binary.holdout_charts),
    Multiclass.name: TaskReport(multiclass.headline, multiclass.holdout_charts),
    Regression.name: TaskReport(regression.headline, regression.holdout_charts),
}
