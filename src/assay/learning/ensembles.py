"""Single candidates, their blend and their stack, all scored on the same folds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from assay.compute.threads import on_all_cores
from assay.learning.candidates import Candidate
from assay.learning.combining import Combiner, fit_blend, fit_stack
from assay.learning.predictor import Member, Predictor
from assay.learning.training_data import TrainingData
from assay.parameters.sections import EnsemblesSettings
from assay.storage import stored
from assay.tables.splitting.subsets import fold_rows
from assay.tasks.base import Task

Method = Callable[[Task, np.ndarray, np.ndarray], Combiner]

METHODS: dict[str, Method] = {"blend": fit_blend, "stack": fit_stack}
ENSEMBLE_COMPLEXITY = 10  # above every family's
MAX_SCORES = 100_000  # of each member, from which a combiner is fitted
MAX_CALIBRATED_LOSS = 0.998  # of the loss without it


@stored("Contender")
@dataclass(frozen=True)
class ScoredPredictor:
    """Something that could become the model, with scores from folds that it was not fitted on."""

    name: str
    kind: str
    complexity: int
    predictor: Predictor
    scores: np.ndarray

    @property
    def weights(self) -> dict[str, float]:
        names = [member.name for member in self.predictor.members]
        weights = self.predictor.combiner.weights
        return dict(zip(names, (weights / weights.sum()).tolist(), strict=True))


class CrossFitter:
    """Fits a combiner on some folds' scores and applies it to the others, so it earns its place."""

    def __init__(self, data: TrainingData, calibrate: bool) -> None:
        self.task, self.y = data.task, data.y[data.validated]
        self.may_calibrate = calibrate and self.task.has_calibration
        fold = data.fold[data.validated]
        if len(data.folds) == 1:
            # A single validation set is halved by unit.
            units = pd.factorize(data.units[data.validated])[0]
            fold = (units > np.median(units)).astype(int)
        self.folds = fold_rows(fold, data.ordered)

    def fit(self, method: Method, scores: np.ndarray) -> tuple[Combiner, np.ndarray]:
        """The combiner fitted on all rows, and the out-of-fold scores of its kind."""

        def fitted_on(rows: np.ndarray) -> Combiner:
            rows = rows[:: len(rows) * self.task.width // MAX_SCORES + 1]
            if len(np.unique(self.y[rows])) < 2:
                return Combiner.average(np.full(len(scores), 1 / len(scores)))
            return method(self.task, scores[:, rows], self.y[rows])

        combined = np.empty_like(scores[0])
        for train, valid in self.folds:
            if len(np.unique(self.y[train])) < 2:
                # The first fold of a time split has none before it. Its scores help to set the
                # threshold, so they must be of the same kind as the others'.
                train = np.setdiff1d(np.arange(len(self.y)), valid)
            combined[valid] = fitted_on(train)(scores[:, valid])
        return fitted_on(np.arange(len(self.y))), combined

    def calibrated(self, scores: np.ndarray) -> tuple[Combiner, np.ndarray]:
        if self.may_calibrate:
            calibration, calibrated = self.fit(fit_stack, scores[None])
            before = self.task.losses(self.y, scores).mean()
            if self.task.losses(self.y, calibrated).mean() < MAX_CALIBRATED_LOSS * before:
                return calibration, calibrated
        return Combiner.identity(), scores


def score_predictors(
    data: TrainingData, candidates: list[Candidate], settings: EnsemblesSettings
) -> list[ScoredPredictor]:
    fitted = [candidate for candidate in candidates if not candidate.failure]
    cross_fitter = CrossFitter(data, settings.calibrate)
    singles: list[ScoredPredictor] = on_all_cores(_single, cross_fitter, fitted)
    skilled = [single for single in singles if single.kind != "baseline"]
    if len(skilled) < 2:
        return singles
    ensembles = on_all_cores(partial(_ensemble, skilled), cross_fitter, settings.methods)
    return singles + [ensemble for ensemble in ensembles if ensemble.predictor.members]


def _single(cross_fitter: CrossFitter, candidate: Candidate) -> ScoredPredictor:
    family = candidate.spec.family
    calibration, scores = Combiner.identity(), candidate.scores
    if family.kind != "baseline":
        calibration, scores = cross_fitter.calibrated(scores)
    member = Member(candidate.name, [fit.model for fit in candidate.fits], calibration)
    predictor = Predictor([member], combiner=Combiner.identity(), calibration=Combiner.identity())
    return ScoredPredictor(candidate.name, family.kind, family.complexity, predictor, scores)


def _ensemble(
    singles: list[ScoredPredictor], cross_fitter: CrossFitter, method: str
) -> ScoredPredictor:
    member_scores = np.array([single.scores for single in singles])
    combiner, scores = cross_fitter.fit(METHODS[method], member_scores)
    calibration = Combiner.identity()
    if not combiner.logarithmic:  # which is a calibration already
        calibration, scores = cross_fitter.calibrated(scores)
    used = np.flatnonzero(combiner.weights)
    members = [singles[index].predictor.members[0] for index in used]
    predictor = Predictor(members, replace(combiner, weights=combiner.weights[used]), calibration)
    return ScoredPredictor(
        name=method, kind=method, complexity=ENSEMBLE_COMPLEXITY, predictor=predictor, scores=scores
    )
