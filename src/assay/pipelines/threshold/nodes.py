from dataclasses import replace
from typing import Any

import pandas as pd

from assay.evaluation import decisions
from assay.evaluation.champion import Champion
from assay.evaluation.requirements import check_settings
from assay.evaluation.summary import TrainingSummary
from assay.evaluation.training_archive import TrainingArchive
from assay.model.assembly import OutOfFold
from assay.model.model import Model
from assay.model.release import Refit
from assay.parameters.sections import EvaluationSettings
from assay.parameters.versions import RunSettings
from assay.tables.splitting.subsets import Subset
from assay.thresholds.policy import Policy


def recall_version(
    version: tuple[Model, TrainingArchive],
) -> tuple[Model, Refit, TrainingSummary, OutOfFold, Subset]:
    model, archive = version
    model.task.check_has_threshold()
    model = replace(model, record=None, registration=None)
    tested, refit = model, Refit()
    if archive.tested:
        tested, refit = replace(archive.tested, settings=model.settings), Refit(model)
    return tested, refit, archive.summary, archive.held, archive.test


def inherit_settings(
    model: Model, training: TrainingSummary, champions: dict[str, Champion], run: RunSettings
) -> tuple[Model, EvaluationSettings]:
    """Nothing is fitted again, so only the evaluation settings can differ from the version's."""
    champion = champions.get(training.receipt["name"])
    model, evaluation = decisions.for_a_new_threshold(model, champion, run)
    check_settings(model.task, Policy.parse(evaluation.threshold), evaluation)
    return model, evaluation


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
