"""Comparing single candidates, their blend and their stack on the same folds, and choosing one."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assay.assessment.metrics import sign
from assay.errors import AssayError, suggestion
from assay.learning.candidates import Candidate, fold_scores
from assay.learning.fitter import Fitter
from assay.learning.folds import FoldFit, Job
from assay.learning.pooling import Pool, fit_blend, fit_stack
from assay.learning.predictor import Member, Predictor
from assay.learning.problem import Problem
from assay.learning.workers import on_all_cores
from assay.parameters import Ensembles
from assay.storage import stored
from assay.tables.splits import fold_rows

METHODS = {"blend": fit_blend, "stack": fit_stack}
ENSEMBLE_COMPLEXITY = 10
MOST_CELLS = 100_000


@stored
@dataclass(frozen=True)
class Contender:
    """Something that could become the model, with scores from folds that it was not fitted on."""

    name: str
    kind: str
    complexity: int
    predictor: Predictor
    scores: np.ndarray

    @property
    def weights(self) -> dict[str, float]:
        weights = self.predictor.pool.weights / self.predictor.pool.weights.sum()
        return {m.name: float(w) for m, w in zip(self.predictor.members, weights, strict=True)}


class _AcrossFolds:
    """Fits a pool on some folds' scores and applies it to the others, so it must earn its place."""

    def __init__(self, problem: Problem, calibrate: bool) -> None:
        self.task, self.y = problem.task, problem.y[problem.validated]
        self.may_calibrate = calibrate and self.task.classifies
        fold = problem.fold[problem.validated]
        if len(problem.folds) == 1:
            units = pd.factorize(problem.units[problem.validated])[0]
            fold = (units > np.median(units)).astype(int)
        self.folds = fold_rows(fold, problem.ordered)

    def fit(self, method: Callable[..., Pool], scores: np.ndarray) -> tuple[Pool, np.ndarray]:
        def on(rows: np.ndarray) -> Pool:
            rows = rows[:: len(rows) * self.task.width // MOST_CELLS + 1]
            if len(np.unique(self.y[rows])) < 2:
                return Pool.plain(np.full(len(scores), 1 / len(scores)))
            return method(self.task, scores[:, rows], self.y[rows])

        pooled = np.empty_like(scores[0])
        for learned, held in self.folds:
            pooled[held] = on(learned)(scores[:, held])
        return on(np.arange(len(self.y))), pooled

    def calibrated(self, scores: np.ndarray) -> tuple[Pool, np.ndarray]:
        if self.may_calibrate:
            pool, calibrated = self.fit(fit_stack, scores[None])
            before, after = (self.task.losses(self.y, s).mean() for s in (scores, calibrated))
            if after < 0.998 * before:
                return pool, calibrated
        return Pool.plain(), scores


def contenders(
    problem: Problem, candidates: list[Candidate], settings: Ensembles
) -> list[Contender]:
    fitted = [candidate for candidate in candidates if not candidate.failure]
    across = _AcrossFolds(problem, settings.calibrate)
    singles: list[Contender] = on_all_cores(_single, across, fitted)
    skilled = [single for single in singles if single.kind != "baseline"]
    methods = [(name, skilled) for name in settings.methods if len(skilled) > 1]
    ensembles: list[Contender] = on_all_cores(_ensemble, across, methods)
    return singles + [each for each in ensembles if each.predictor.members]


def _single(across: _AcrossFolds, candidate: Candidate) -> Contender:
    family, calibration, scores = candidate.recipe.family, Pool.plain(), candidate.scores
    if family.kind != "baseline":
        calibration, scores = across.calibrated(scores)
    member = Member(candidate.name, [fit.model for fit in candidate.fits], calibration)
    predictor = Predictor([member], Pool.plain(), Pool.plain())
    return Contender(candidate.name, family.kind, family.complexity, predictor, scores)


def _ensemble(across: _AcrossFolds, order: tuple[str, list[Contender]]) -> Contender:
    name, singles = order
    pool, scores = across.fit(METHODS[name], np.array([single.scores for single in singles]))
    calibration, scores = (Pool.plain(), scores) if pool.logarithmic else across.calibrated(scores)
    used = np.flatnonzero(pool.weights)
    members = [singles[place].predictor.members[0] for place in used]
    predictor = Predictor(members, replace(pool, weights=pool.weights[used]), calibration)
    return Contender(name, name, ENSEMBLE_COMPLEXITY, predictor, scores)


def choose(problem: Problem, field: list[Contender], metric: str, rule: str) -> Contender:
    by_name = {contender.name: contender for contender in field}
    if rule in by_name:
        return by_name[rule]
    if rule not in ("best", "simplest"):
        hint = suggestion(rule, ["best", "simplest", *by_name])
        raise AssayError(f'ensembles.choose names "{rule}", which was not fitted. {hint}')
    skilled = [contender for contender in field if contender.kind != "baseline"]
    folds = {c.name: sign(metric) * fold_scores(problem, metric, c.scores) for c in skilled}
    best = max(skilled, key=lambda contender: folds[contender.name].mean())
    if rule == "best":
        return best
    top = folds[best.name]
    floor = top.mean() - (top.std(ddof=1) / np.sqrt(len(top)) if len(top) > 1 else 0)
    close = [contender for contender in skilled if folds[contender.name].mean() >= floor]
    return min(close, key=lambda contender: (contender.complexity, -folds[contender.name].mean()))


def refit(
    problem: Problem, predictor: Predictor, candidates: list[Candidate], fitter: Fitter, seed: int
) -> Predictor:
    """Each member once more, on all training rows. One that cannot be keeps its fold models."""
    by_name = {candidate.name: candidate for candidate in candidates}
    jobs = []
    for candidate in (by_name[member.name] for member in predictor.members):
        rounds = [fit.rounds for fit in candidate.fits if fit.rounds]
        jobs.append(Job(candidate.recipe, None, seed, round(np.mean(rounds)) if rounds else None))
    members = []
    for member, fit in zip(predictor.members, fitter.run(problem, jobs), strict=True):
        whole = isinstance(fit, FoldFit) and not fit.cut_short
        members.append(
            replace(member, models=[fit.model]) if isinstance(fit, FoldFit) and whole else member
        )
        if not whole and fitter.seconds_left < 0:
            fitter.cut.append(f"the refit of {member.name}")
    return replace(predictor, members=members)
