from dataclasses import replace
from typing import Any

import pandas as pd

from assay.evaluation.requirements import check_settings
from assay.evaluation.summary import TrainingSummary
from assay.evaluation.training_archive import TrainingArchive
from assay.model.assembly import OutOfFold
from assay.model.model import Model
from assay.parameters.sections import EvaluationSettings
from assay.parameters.versions import RunSettings
from assay.tables.splitting.subsets import Subset
from assay.thresholds.policy import Policy


def recall_champion(
    champion: tuple[Model, TrainingArchive],
) -> tuple[Model, TrainingSummary, OutOfFold, Subset]:
    model, archive = champion
    model.task.check_has_threshold()
    return model, archive.summary, archive.held, archive.test


def inherit_settings(model: Model, run: RunSettings) -> tuple[Model, EvaluationSettings]:
    """Nothing is fitted again, so only the evaluation settings can differ from the champion's."""
    assert model.settings, "the registry gives every version its settings"
    inherited = run.starting_from(model.settings)
    evaluation = inherited.parameters.evaluation
    check_settings(model.task, Policy.parse(evaluation.threshold), evaluation)
    carried = model.settings.with_section("evaluation", source=inherited.to_carry())
    return replace(model, settings=carried), evaluation


def restore_files(
    model: Model, training: TrainingSummary
) -> tuple[dict[str, Any], *tuple[pd.DataFrame, ...]]:
    """The latest training, whose files stand in data/, may have been another one."""
    return (
        model.schema.contract(),
        training.data.rivals,
        training.data.split.table,
        training.data.audit,
        training.trials,
        training.selection.leaderboard,
    )
