"""The parts of the report that differ by task. Their templates are in templates/by_task."""

from collections.abc import Callable
from typing import NamedTuple

from assay.evaluation.result import EvaluationResult
from assay.report.by_task import binary, multiclass, regression, specified
from assay.report.drawing import Figure
from assay.report.headline import Headline
from assay.tasks import Binary, Multiclass, Regression, Specified, Task


class TaskReport(NamedTuple):
    template: str
    headline: Callable[[EvaluationResult], Headline]
    holdout_charts: Callable[[EvaluationResult], dict[str, Figure]]


TASK_REPORTS: dict[type[Task], TaskReport] = {
    Binary: TaskReport("binary.html", binary.headline, binary.holdout_charts),
    Multiclass: TaskReport("multiclass.html", multiclass.headline, multiclass.holdout_charts),
    Regression: TaskReport("regression.html", regression.headline, regression.holdout_charts),
    Specified: TaskReport("specified.html", specified.headline, specified.holdout_charts),
}
