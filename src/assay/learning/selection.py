"""Choosing the predictor, and fitting it again on all training rows."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from assay.errors import AssayError, suggestion
from assay.learning.candidates import Candidate, fold_scores, standard_error
from assay.learning.ensembles import ScoredPredictor, score_predictors
from assay.learning.fitter import FitLog, Fitter
from assay.learning.folds import FitJob, FoldFit, fit_fold
from assay.learning.leaderboard import leaderboard, training_score
from assay.learning.predictor import Predictor
from assay.learning.specs import BASELINE_SPEC
from assay.learning.training_data import TrainingData
from assay.parameters.sections import EnsemblesSettings
from assay.storage import stored
from assay.tasks.metrics import correlation, direction

MIN_FOLDS_TO_COMPARE = 3
CLEAR_Z = 2  # standard errors


@stored("Selection")
@dataclass(frozen=True)
class Selection:
    """How the candidates compared, and the two that the chosen one is shown beside."""

    name: str
    weights: dict[str, float]
    refitted: bool
    leaderboard: pd.DataFrame
    baseline: Predictor
    simplest: str
    simplest_scores: np.ndarray
    # The share of the baseline's loss that the chosen one removes, on learned and held-out rows.
    training_skill: float
    validation_skill: float
    # How steadily its scores follow the target within each fold, in standard errors.
    steadiness: float = math.inf


def select(
    data: TrainingData, candidates: list[Candidate], metric: str, settings: EnsemblesSettings
) -> tuple[ScoredPredictor, Selection]:
    options = score_predictors(data, candidates, settings)
    chosen = _choose(data, options, metric, rule=settings.choose)
    baseline, simplest, *_ = sorted(options, key=lambda option: option.complexity)

    task = data.task
    training_loss = partial(training_score, data, candidates, metric=task.loss_metric)
    validation_loss = partial(task.score, task.loss_metric, data.y[data.validated])
    # Each of two folds' models knows only half of the rows. With curves, each holds its rows.
    needs_a_refit = data.ordered or len(data.folds) == 2 or data.shape.has_curves
    selection = Selection(
        name=chosen.name,
        weights=chosen.weights,
        refitted=needs_a_refit if settings.refit is None else settings.refit,
        leaderboard=leaderboard(data, candidates, options, chosen.name, metric),
        baseline=_as_known_last(data, baseline.predictor),
        simplest=simplest.name,
        simplest_scores=simplest.scores,
        training_skill=_skill(training_loss(chosen), training_loss(baseline)),
        validation_skill=_skill(validation_loss(chosen.scores), validation_loss(baseline.scores)),
        steadiness=_steadiness(data, chosen.scores),
    )
    return chosen, selection


def _as_known_last(data: TrainingData, baseline: Predictor) -> Predictor:
    """Under a time split the folds' baselines are out of date by the time of the test rows."""
    if not data.ordered:
        return baseline
    latest = fit_fold(data, FitJob(BASELINE_SPEC, fold=None, seed=0)).model
    return replace(baseline, members=[replace(baseline.members[0], models=[latest])])


def _steadiness(data: TrainingData, scores: np.ndarray) -> float:
    """Student's t of the folds' correlations, which a drift between folds leaves alone."""
    correlations = []
    ends = np.cumsum([len(fold.valid) for fold in data.folds])
    for fold, own in zip(data.folds, np.split(scores, ends[:-1]), strict=True):
        targets = data.task.ideal(data.y[fold.valid])
        if np.ptp(targets, axis=0).any():
            correlations.append(correlation(targets, own))
    if len(correlations) < MIN_FOLDS_TO_COMPARE:
        return math.inf
    return float(np.mean(correlations) / max(standard_error(np.array(correlations)), 1e-300))


def _skill(loss: float, baseline_loss: float) -> float:
    return 1 - loss / max(baseline_loss, 1e-300)


def _choose(
    data: TrainingData, options: list[ScoredPredictor], metric: str, rule: str
) -> ScoredPredictor:
    by_name = {option.name: option for option in options}
    if rule in by_name:
        return by_name[rule]
    if rule not in ("best", "simplest"):
        hint = suggestion(rule, ["best", "simplest", *by_name])
        raise AssayError(f'ensembles.choose names "{rule}", which was not fitted. {hint}')
    skilled = [option for option in options if option.kind != "baseline"]
    by_fold = {
        option.name: direction(metric) * fold_scores(data, metric, option.scores)
        for option in skilled
    }
    best = max(skilled, key=lambda option: by_fold[option.name].mean())
    if rule == "best":
        return _steadiest(data, best, by_name, by_fold) if data.shape.has_details else best
    # The one-standard-error rule.
    floor = by_fold[best.name].mean() - standard_error(by_fold[best.name])
    close = [option for option in skilled if by_fold[option.name].mean() >= floor]
    return min(close, key=lambda option: (option.complexity, -by_fold[option.name].mean()))


def _steadiest(
    data: TrainingData,
    best: ScoredPredictor,
    by_name: dict[str, ScoredPredictor],
    by_fold: dict[str, np.ndarray],
) -> ScoredPredictor:
    """Among so many features a candidate may lead by luck, so it has to lead clearly."""
    losses = partial(data.task.losses, data.y[data.validated])
    gains = losses(by_name[BASELINE_SPEC.name].scores) - losses(best.scores)
    forests = [option for option in by_name.values() if option.kind == "bagged"]
    if forests and not _is_clear(gains):
        return forests[0]  # the folds tell nothing, and a forest depends on them least
    blend = by_name.get("blend")
    if best.kind == "stack" or blend is None or len(blend.weights) == 1:
        return best
    return best if _is_clear(by_fold[best.name] - by_fold[blend.name]) else blend


def _is_clear(leads: np.ndarray) -> bool:
    return bool(leads.mean() > CLEAR_Z * standard_error(leads))


def refit(
    data: TrainingData, predictor: Predictor, candidates: list[Candidate], fitter: Fitter, seed: int
) -> tuple[Predictor, FitLog]:
    """Each member once more, on all training rows. One that cannot be keeps its fold models."""
    by_name = {candidate.name: candidate for candidate in candidates}
    jobs = [_refit_job(by_name[member.name], seed) for member in predictor.members]
    outcomes, log = fitter.run(data, jobs)
    members = []
    for member, fit in zip(predictor.members, outcomes, strict=True):
        if isinstance(fit, FoldFit) and not fit.cut_short:
            member = replace(member, models=[fit.model])
        elif fitter.out_of_time:
            log += FitLog(cuts=[f"the refit of {member.name}"])
        members.append(member)
    return replace(predictor, members=members), log


def _refit_job(candidate: Candidate, seed: int) -> FitJob:
    """No rows are left to stop on, so it trains for as long as its folds did on average."""
    by_fold = [fit.rounds for fit in candidate.fits if fit.rounds]
    rounds = round(np.mean(by_fold)) if by_fold else None
    return FitJob(candidate.spec, fold=None, seed=seed, rounds=rounds)
