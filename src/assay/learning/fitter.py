"""Running many fits: from the cache where it has them, else on the workers, until time is up."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from assay.compute.threads import Threads
from assay.compute.workers import Workers
from assay.learning.cache import FitCache
from assay.learning.candidates import CUT, Candidate
from assay.learning.folds import FitJob, FoldFit, fit_fold
from assay.learning.specs import CandidateSpec
from assay.learning.training_data import TrainingData
from assay.storage import stored

Outcome = FoldFit | str  # the fit, or why there is none


@stored("FitLog")
@dataclass(frozen=True)
class FitLog:
    """What the clock and the cache did to some fits."""

    cuts: list[str] = field(default_factory=list)  # what the time limit left out or cut short
    reused: int = 0

    def __add__(self, other: "FitLog") -> "FitLog":
        return FitLog(list(dict.fromkeys(self.cuts + other.cuts)), self.reused + other.reused)


class _Order(NamedTuple):
    job: FitJob
    deadline: float
    required: bool


def _attempt(data: TrainingData, order: _Order) -> Outcome:
    if time.time() > order.deadline and not order.required:
        return CUT
    try:
        return fit_fold(data, order.job, order.deadline)
    except Exception as error:
        # A learner may fail in any way. The leaderboard shows the reason, and the others go on.
        reason = " ".join(str(error).split())
        return f"{type(error).__name__}: {reason:.300}"


@dataclass(frozen=True)
class Fitter:
    """Where fits run and until when. It keeps no results: each call returns its own log."""

    workers: Workers = field(default_factory=Threads)
    cache: FitCache | None = None
    deadline: float = math.inf
    on_progress: Callable[[int, int], None] = lambda done, total: None

    @property
    def out_of_time(self) -> bool:
        return time.time() > self.deadline

    def run(
        self, data: TrainingData, jobs: Sequence[FitJob], *, required: int = 0
    ) -> tuple[list[Outcome], FitLog]:
        """Each job's outcome. The first `required` jobs run whatever the time."""
        outcomes: dict[int, Outcome] = {}
        for index, job in enumerate(jobs):
            if self.cache and (fit := self.cache.get(data, job)):
                outcomes[index] = fit
        log = FitLog(reused=len(outcomes))
        waiting = [index for index in range(len(jobs)) if index not in outcomes]
        if self.deadline == math.inf:
            # The longest first, so that no core waits at the end. Folds in turn mix the families,
            # which keeps two that need the GIL from running together.
            waiting.sort(key=lambda i: (jobs[i].fold or 0, -jobs[i].spec.cost(data.shape)))
        orders = [_Order(jobs[index], self.deadline, index < required) for index in waiting]
        for finished, outcome in self.workers.each(_attempt, data, orders):
            index = waiting[finished]
            outcomes[index] = outcome
            if self.cache and isinstance(outcome, FoldFit):
                self.cache.put(data, jobs[index], outcome)
            self.on_progress(len(outcomes), len(jobs))
        return [outcomes[index] for index in range(len(jobs))], log

    def candidates(
        self,
        data: TrainingData,
        specs: Sequence[CandidateSpec],
        seed: int,
        *,
        folds: range | None = None,
        required: int = 0,
    ) -> tuple[list[Candidate], FitLog]:
        folds = range(len(data.folds)) if folds is None else folds
        jobs = [FitJob(spec, fold, seed) for spec in specs for fold in folds]
        outcomes, log = self.run(data, jobs, required=required * len(folds))
        candidates = []
        for index, spec in enumerate(specs):
            own = outcomes[index * len(folds) : (index + 1) * len(folds)]
            fits = [outcome for outcome in own if isinstance(outcome, FoldFit)]
            failures = [outcome for outcome in own if isinstance(outcome, str)]
            candidates.append(
                Candidate(spec, [], failures[0]) if failures else Candidate(spec, fits)
            )
        cuts = [candidate.name for candidate in candidates if candidate.was_cut]
        return candidates, log + FitLog(cuts)

    def close(self) -> None:
        self.workers.close()
        if self.cache:
            self.cache.trim()
