from typing import Any

import pandas as pd

from assay.evaluation import holdout, holdout_files
from assay.evaluation.champion import Champion
from assay.evaluation.explanation import Explanation, explain
from assay.evaluation.gate import Verdict, judge
from assay.evaluation.holdout import HoldoutResult
from assay.evaluation.receipt import receipt
from assay.evaluation.requirements import check_settings
from assay.evaluation.summary import TrainingSummary
from assay.evaluation.training_archive import TrainingArchive
from assay.learning.candidates import Candidate, ranked
from assay.learning.ensembles import ScoredPredictor
from assay.learning.fitter import FitLog, Fitter
from assay.learning.learning_curves import LearningCurves, trace_curves
from assay.learning.planning.budget import CURVE_SHARE, budget
from assay.learning.predictor import Predictor
from assay.learning.selection import Selection
from assay.learning.training_data import TrainingData
from assay.learning.tuning import TuningResult
from assay.model.assembly import OutOfFold, assemble, set_threshold
from assay.model.model import Model
from assay.parameters.sections import EvaluationSettings, ModellingSettings
from assay.parameters.versions import RunSettings
from assay.tables.checks.review import DataReview
from assay.tables.splitting.subsets import Subset
from assay.thresholds.policy import Policy
from assay.tracking.registry import registry_name


def parse_policy(settings: EvaluationSettings) -> Policy:
    return Policy.parse(settings.threshold)


def check_requirements(
    train: Subset, policy: Policy, settings: EvaluationSettings
) -> EvaluationSettings:
    check_settings(train.table.schema.task, policy, settings)
    return settings


def assemble_model(
    train: Subset, chosen: ScoredPredictor, predictor: Predictor, settings: RunSettings
) -> tuple[Model, OutOfFold]:
    return assemble(train, chosen.scores, predictor, settings.to_carry())


def explain_model(train: Subset, chosen: ScoredPredictor, model: Model) -> Explanation:
    return explain(
        TrainingData.of(train), chosen.predictor, model.schema.features, list(model.typical)
    )


def trace_learning_curves(
    train: Subset,
    candidates: list[Candidate],
    modelling: ModellingSettings,
    fitter: Fitter,
    seed: int,
) -> tuple[LearningCurves, FitLog]:
    data = TrainingData.of(train)
    best_first = ranked(data, candidates, data.task.loss_metric)
    return trace_curves(
        data, best_first, fitter, seed, CURVE_SHARE * budget(data.shape, modelling.effort)
    )


def write_receipt(
    train: Subset, data: DataReview, settings: RunSettings, *logs: FitLog
) -> dict[str, Any]:
    return receipt(train.table, data.split, settings, sum(logs, FitLog()))


def summarise_training(
    data: DataReview,
    tuning: TuningResult,
    selection: Selection,
    curves: LearningCurves,
    explanation: Explanation,
    facts: dict[str, Any],
) -> TrainingSummary:
    return TrainingSummary(data, tuning.trials, selection, curves, explanation, receipt=facts)


def choose_threshold(
    model: Model, held: OutOfFold, settings: EvaluationSettings
) -> tuple[Model, pd.DataFrame]:
    return set_threshold(model, held, settings)


def test_once(
    model: Model,
    test: Subset,
    training: TrainingSummary,
    champions: dict[str, Champion],
    earlier_uses: dict[str, int],
) -> tuple[HoldoutResult, dict[str, int]]:
    champion = champions.get(registry_name(training.receipt["name"]))
    uses = earlier_uses.get(holdout.identity_of(test), 0)
    result = holdout.evaluate(model, test, training, champion, uses)
    return result, {result.identity: result.uses}


def tabulate_test(
    model: Model, test: Subset, result: HoldoutResult
) -> tuple[dict[str, Any], dict[str, Any], pd.DataFrame, pd.DataFrame]:
    return (
        holdout_files.holdout_metrics(model, test, result),
        holdout_files.baseline_metrics(model, result),
        holdout.holdout_input(test),
        holdout_files.holdout_predictions(model, test, result),
    )


def apply_gate(
    model: Model,
    training: TrainingSummary,
    test: Subset,
    result: HoldoutResult,
    settings: EvaluationSettings,
) -> Verdict:
    return judge(model, training, test, result, settings)


def archive_training(training: TrainingSummary, held: OutOfFold, test: Subset) -> TrainingArchive:
    return TrainingArchive(training, held, test)
