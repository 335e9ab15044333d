"""Refusing, before any fit, the settings that the gate could not judge for this task."""

from assay.errors import AssayError, suggestion
from assay.parameters.sections import EvaluationSettings
from assay.tasks.base import Task
from assay.tasks.metrics import BOUNDS, COUNTS
from assay.thresholds.policy import DEFAULT_POLICY, Policy


def check_settings(task: Task, policy: Policy, settings: EvaluationSettings) -> None:
    if policy.kind != DEFAULT_POLICY:
        task.check_has_threshold()
    known = [*task.metric_names, *task.figure_names]
    for name, limit in settings.requirements.items():
        if name not in known:
            hint = suggestion(name, known)
            raise AssayError(
                f'evaluation.requirements: a {task.name} model has no "{name}". {hint}'
            )
        is_share = name not in (*BOUNDS, *COUNTS, "latency_ms")
        if is_share and max(limit.min or 0, limit.max or 0) > 1:
            raise AssayError(f"evaluation.requirements.{name} is a share. Write 85% as 0.85.")
