import math
from dataclasses import replace
from typing import Any

import pandas as pd

from assay.evaluation import decisions, holdout, holdout_files
from assay.evaluation.causes import Cause, find_causes
from assay.evaluation.champion import Champion
from assay.evaluation.curve_profiles import CurveProfiles, profile_curves
from assay.evaluation.explanation import Explanation, explain
from assay.evaluation.gate import Verdict, judge
from assay.evaluation.holdout import HoldoutResult
from assay.evaluation.receipt import receipt
from assay.evaluation.recording import track_record
from assay.evaluation.requirements import check_settings
from assay.evaluation.summary import TrainingSummary
from assay.evaluation.training_archive import TrainingArchive
from assay.learning.candidates import Candidate, ranked
from assay.learning.ensembles import ScoredPredictor
from assay.learning.fitter import FitLog, Fitter
from assay.learning.learning_curves import LearningCurves, trace_curves
from assay.learning.limit_fitting import RiskFitter
from assay.learning.limit_risk import RiskScorer
from assay.learning.planning.budget import CURVE_SHARE, budget
from assay.learning.predictor import Predictor
from assay.learning.selection import Selection, refit
from assay.learning.spread import fit_spread
from assay.learning.training_data import TrainingData
from assay.learning.tuning import TuningResult
from assay.model.assembly import OutOfFold, Uncertainty, assemble, set_coverage, set_threshold
from assay.model.model import Model
from assay.model.release import Refit, all_rows, having_learned
from assay.model.track_record import TrackRecord
from assay.parameters.sections import EnsemblesSettings, EvaluationSettings, ModellingSettings
from assay.parameters.versions import RunSettings
from assay.signals.curves import Curves
from assay.tables.checks.review import DataReview
from assay.tables.splitting.subsets import Subset
from assay.tables.typing.features import drivers
from assay.tasks.specified import CONFORMANCE
from assay.thresholds.policy import Policy
from assay.tracking.registry import registry_name


def parse_policy(settings: EvaluationSettings) -> Policy:
    return Policy.parse(settings.threshold)


def check_requirements(
    train: Subset, policy: Policy, settings: EvaluationSettings
) -> EvaluationSettings:
    check_settings(train.table.schema.task, policy, settings)
    return settings


def learn_error_spread(train: Subset, chosen: ScoredPredictor) -> Uncertainty:
    data = TrainingData.of(train)
    return Uncertainty(fit_spread(data, chosen.scores[:, 0]) if data.task.has_intervals else None)


def learn_risk_at_the_limits(
    train: Subset,
    chosen: ScoredPredictor,
    uncertainty: Uncertainty,
    modelling: ModellingSettings,
    ensembles: EnsemblesSettings,
    fitter: Fitter,
    seed: int,
) -> tuple[Uncertainty, FitLog]:
    data, schema = TrainingData.of(train), train.table.schema
    if not (schema.limits and uncertainty.spread):
        return uncertainty, FitLog()
    risk_fitter = RiskFitter(schema, modelling, ensembles, fitter, seed)
    fitted, log = risk_fitter.fit(data, chosen.scores[:, 0], uncertainty.spread)
    return replace(uncertainty, risk=fitted), log


def average_or_refit_risk(
    train: Subset, uncertainty: Uncertainty, selection: Selection, fitter: Fitter, seed: int
) -> tuple[Uncertainty, FitLog]:
    if not (uncertainty.risk and selection.refitted):
        return uncertainty, FitLog()
    fitted, log = uncertainty.risk.refitted(TrainingData.of(train), fitter, seed)
    return replace(uncertainty, risk=fitted), log


def assemble_model(
    train: Subset,
    chosen: ScoredPredictor,
    predictor: Predictor,
    uncertainty: Uncertainty,
    explanation: Explanation,
    settings: RunSettings,
) -> tuple[Model, OutOfFold]:
    leading = explanation.leading(drivers(train.table.schema))
    return assemble(train, chosen.scores, predictor, uncertainty, leading, settings.to_carry())


def inherit_decisions(
    model: Model, given: EvaluationSettings, champions: dict[str, Champion], run: RunSettings
) -> tuple[Model, EvaluationSettings]:
    name = registry_name(run.parameters.name or model.schema.target.name)
    return decisions.for_a_new_model(model, given, champions.get(name), run)


def refit_on_all_rows(
    model: Model,
    train: Subset,
    test: Subset,
    candidates: list[Candidate],
    tuning: TuningResult,
    uncertainty: Uncertainty,
    is_wanted: bool,
    fitter: Fitter,
    seed: int,
) -> Refit:
    if not is_wanted:
        return Refit()
    rows = all_rows(train, test)
    # A refit that the clock cut short would be neither the tested model nor the promised one.
    unhurried = replace(fitter, deadline=math.inf)
    data = TrainingData.of(rows)
    predictor, _ = refit(data, model.predictor, candidates + tuning.best, unhurried, seed)
    if uncertainty.risk:
        fitted, _ = uncertainty.risk.refitted(data, unhurried, seed)
        model = replace(model, limit_risk=fitted.risk)
    return Refit(having_learned(model, rows, predictor))


def explain_model(train: Subset, chosen: ScoredPredictor, uncertainty: Uncertainty) -> Explanation:
    """With defects to go by it explains their risk, which scatter drives as well as level."""
    data, spread, fitted = TrainingData.of(train), uncertainty.spread, uncertainty.risk
    all_drivers = drivers(train.table.schema)
    if spread and fitted and not fitted.risk.is_extrapolated:
        scorer = RiskScorer(chosen.predictor, spread.spread, fitted.risk)
        return explain(
            data.with_target(CONFORMANCE, data.task.defects(data.y)), scorer, all_drivers
        )
    return explain(data, chosen.predictor, all_drivers)


def find_rules(train: Subset, explanation: Explanation) -> list[Cause]:
    return find_causes(train, explanation.leading(drivers(train.table.schema)))


def profile_part_curves(
    train: Subset, chosen: ScoredPredictor, model: Model, explanation: Explanation, curves: Curves
) -> CurveProfiles:
    channel_of = {each.name: each.channel for each in model.drivers if each.channel}
    channels = [channel_of[name] for name in explanation.importance["column"] if name in channel_of]
    if not channels:
        return CurveProfiles()
    return profile_curves(
        train.take(TrainingData.of(train).validated), chosen.scores, curves, channels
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
    profiles: CurveProfiles,
    causes: list[Cause],
    facts: dict[str, Any],
) -> TrainingSummary:
    return TrainingSummary(
        data, tuning.trials, selection, curves, explanation, facts, profiles, causes
    )


def choose_threshold(
    model: Model, held: OutOfFold, settings: EvaluationSettings
) -> tuple[Model, pd.DataFrame]:
    return set_threshold(set_coverage(model, held, settings.coverage), held, settings)


def test_once(
    model: Model,
    test: Subset,
    held: OutOfFold,
    training: TrainingSummary,
    champions: dict[str, Champion],
    earlier_uses: dict[str, int],
) -> tuple[HoldoutResult, dict[str, int]]:
    champion = champions.get(registry_name(training.receipt["name"]))
    uses = earlier_uses.get(holdout.identity_of(test), 0)
    result = holdout.evaluate(model, test, held, training, champion, uses)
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


def record_performance(
    model: Model, held: OutOfFold, test: Subset, result: HoldoutResult
) -> TrackRecord:
    return track_record(model, held, test, result)


def apply_gate(
    model: Model,
    training: TrainingSummary,
    held: OutOfFold,
    test: Subset,
    result: HoldoutResult,
    record: TrackRecord,
    settings: EvaluationSettings,
) -> Verdict:
    return judge(model, training, held, test, result, record, settings)


def archive_training(
    training: TrainingSummary, held: OutOfFold, test: Subset, model: Model, refitted: Refit
) -> TrainingArchive:
    return TrainingArchive(training, held, test, tested=model if refitted.model else None)
