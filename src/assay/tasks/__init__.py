"""All that differs between binary, multiclass and regression tasks.

Other code asks its task for what it needs, and does not test which task it has.
"""

from assay.tasks.base import Task
from assay.tasks.classification import Binary, Multiclass
from assay.tasks.regression import Regression
from assay.tasks.specified import Specified

TASKS: dict[str, type[Task]] = {task.name: task for task in (Binary, Multiclass, Regression)}

__all__ = ["TASKS", "Binary", "Multiclass", "Regression", "Specified", "Task"]
