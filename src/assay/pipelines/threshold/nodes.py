from typing import Any

from assay.errors import AssayError
from assay.model.model import Model
from assay.model.study import Study


def recall_champion(champion: tuple[Model, Study]) -> tuple[Any, ...]:
    model, study = champion
    if not model.task.has_threshold:
        remedy = "Train again, and pool the fault labels with --positive."
        remedy = remedy if model.task.classifies else "Compare its predictions with your own limit."
        raise AssayError(f"Thresholds are for binary models, not {model.task.name}. {remedy}")
    tables = (study.data.split.table, study.data.audit, study.trials, study.selection.leaderboard)
    return model, study, model.schema.contract(), *tables
