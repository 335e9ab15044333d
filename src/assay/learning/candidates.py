"""A candidate: one spec fitted over the folds. Baselines, defaults and trials are all this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assay.errors import AssayError
from assay.learning.folds import FoldFit
from assay.learning.shape import TableShape
from assay.learning.specs import CandidateSpec
from assay.learning.training_data import TrainingData
from assay.storage import stored
from assay.tasks.metrics import DEFINED_FOR_ONE_OUTCOME, direction

CUT = "cut by the time limit"
WITHIN_REACH = 0.03  # of the leader's score: about what tuning can gain


@stored("Candidate")
@dataclass(frozen=True)
class Candidate:
    spec: CandidateSpec
    fits: list[FoldFit]
    failure: str | None = None

    @property
    def name(self) -> str:
        return self.spec.name

    @cached_property
    def scores(self) -> np.ndarray:
        """Out-of-fold, in the order of `TrainingData.validated`."""
        return np.concatenate([fit.valid_scores for fit in self.fits])

    @property
    def seconds(self) -> float:
        return sum(fit.seconds for fit in self.fits)

    @property
    def scoring_seconds(self) -> float:
        return sum(fit.scoring_seconds for fit in self.fits)

    @property
    def was_cut(self) -> bool:
        return self.failure == CUT or any(fit.cut_short for fit in self.fits)

    def work(self, shape: TableShape) -> float:
        """Its estimated cost for the rounds that it really took. Unlike `seconds`, this repeats."""
        allowed = self.spec.learner_settings.get(self.spec.family.rounds_setting)

        def share_used(fit: FoldFit) -> float:
            if not allowed or not fit.history:
                return 1
            last_round, _, _ = fit.history[-1]
            return last_round / allowed

        return self.spec.cost(shape) * sum(map(share_used, self.fits))

    def training_score(self, data: TrainingData, metric: str) -> float:
        each = [data.task.score(metric, data.y[fit.sample], fit.sample_scores) for fit in self.fits]
        return float(np.mean(each))


def fold_scores(data: TrainingData, metric: str, scores: np.ndarray) -> np.ndarray:
    """The metric in each fold that `scores` reaches, and that it is defined for."""
    each, start = [], 0
    for fold in data.folds:
        own, y = scores[start : start + len(fold.valid)], data.y[fold.valid]
        start += len(fold.valid)
        if len(own) and (metric in DEFINED_FOR_ONE_OUTCOME or np.ptp(y) > 0):
            each.append(data.task.score(metric, y, own))
    if not each:
        each.append(data.task.score(metric, data.y[data.validated][: len(scores)], scores))
    return np.array(each)


def standard_error(by_fold: np.ndarray) -> float:
    return float(by_fold.std(ddof=1) / np.sqrt(len(by_fold))) if len(by_fold) > 1 else 0.0


def ranked(data: TrainingData, candidates: list[Candidate], metric: str) -> list[Candidate]:
    """The fitted candidates other than the baseline, best first."""
    fitted = [each for each in candidates if not each.failure]
    skilled = [each for each in fitted if each.spec.family.kind != "baseline"]
    if not skilled:
        failed = "; ".join(f"{each.name} ({each.failure})" for each in candidates if each.failure)
        raise AssayError(f"No candidate could be fitted: {failed}. Correct modelling.candidates.")
    return sorted(
        skilled, key=lambda each: -direction(metric) * fold_scores(data, metric, each.scores).mean()
    )


def close_to_the_lead(
    data: TrainingData, best_first: list[Candidate], metric: str
) -> list[Candidate]:
    means = [fold_scores(data, metric, candidate.scores).mean() for candidate in best_first]
    close = np.isclose(means, means[:1], rtol=WITHIN_REACH, atol=0)
    return [candidate for candidate, near in zip(best_first, close, strict=True) if near]
