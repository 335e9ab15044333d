"""A candidate: one recipe fitted over the folds. Baselines, defaults and trials are all this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assay.assessment.metrics import sign
from assay.errors import AssayError
from assay.learning.folds import FoldFit
from assay.learning.problem import Problem, Shape
from assay.learning.recipes import Recipe
from assay.storage import stored

CUT = "cut by the time limit"
WITHIN_REACH = 0.03  # of the leader's score: about what tuning can gain


@stored
@dataclass(frozen=True)
class Candidate:
    recipe: Recipe
    fits: list[FoldFit]
    failure: str | None = None

    @property
    def name(self) -> str:
        return self.recipe.name

    @cached_property
    def scores(self) -> np.ndarray:
        """Out-of-fold, in the order of `Problem.validated`."""
        return np.concatenate([fit.held_scores for fit in self.fits])

    @property
    def seconds(self) -> float:
        return sum(fit.seconds for fit in self.fits)

    @property
    def scoring_seconds(self) -> float:
        return sum(fit.scoring_seconds for fit in self.fits)

    @property
    def was_cut(self) -> bool:
        return self.failure == CUT or any(fit.cut_short for fit in self.fits)

    def work(self, shape: Shape) -> float:
        """Its estimated cost for the rounds that it really took. Unlike `seconds`, this repeats."""
        cap = self.recipe.learner_settings.get(self.recipe.family.rounds_setting)
        used = [fit.history[-1][0] / cap if cap and fit.history else 1 for fit in self.fits]
        return self.recipe.cost(shape) * sum(used)

    def training_score(self, problem: Problem, metric: str) -> float:
        each = [problem.task.score(metric, problem.y[f.sample], f.sample_scores) for f in self.fits]
        return float(np.mean(each))


def fold_scores(problem: Problem, metric: str, scores: np.ndarray) -> np.ndarray:
    """The metric in each fold that `scores` reaches. Ranking needs two classes in a fold."""
    each, start = [], 0
    for _, held in problem.folds:
        part, y = scores[start : start + len(held)], problem.y[held]
        start += len(held)
        undefined = metric not in ("log_loss", "brier", "accuracy", "rmse", "mae") and not np.ptp(y)
        if len(part) and not undefined:
            each.append(problem.task.score(metric, y, part))
    y = problem.y[problem.validated][: len(scores)]
    return np.array(each or [problem.task.score(metric, y, scores)])


def ranked(problem: Problem, candidates: list[Candidate], metric: str) -> list[Candidate]:
    """The fitted candidates other than the baseline, best first."""
    skilled = [c for c in candidates if not c.failure and c.recipe.family.kind != "baseline"]
    if not skilled:
        failed = "; ".join(f"{c.name} ({c.failure})" for c in candidates if c.failure)
        raise AssayError(f"No candidate could be fitted: {failed}. Correct modelling.candidates.")
    return sorted(
        skilled, key=lambda c: -sign(metric) * fold_scores(problem, metric, c.scores).mean()
    )


def contending(problem: Problem, ranked: list[Candidate], metric: str) -> list[Candidate]:
    means = [fold_scores(problem, metric, candidate.scores).mean() for candidate in ranked]
    close = np.isclose(means, means[:1], rtol=WITHIN_REACH, atol=0)
    return [candidate for candidate, near in zip(ranked, close, strict=True) if near]
