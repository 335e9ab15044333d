"""Running many fits: from the cache where it has them, else on the workers, until time is up."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from assay.learning.cache import FitCache
from assay.learning.candidates import CUT, Candidate
from assay.learning.folds import FoldFit, Job, fit_fold
from assay.learning.problem import Problem
from assay.learning.recipes import Recipe
from assay.learning.workers import Threads, Workers


def _attempt(problem: Problem, order: tuple[Job, float, bool]) -> FoldFit | str:
    job, deadline, required = order
    if time.time() > deadline and not required:
        return CUT
    try:
        return fit_fold(problem, job, deadline)
    except Exception as error:
        # A learner may fail in any way. The leaderboard shows the reason, and the others go on.
        return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"


@dataclass
class Fitter:
    workers: Workers = field(default_factory=Threads)
    cache: FitCache | None = None
    deadline: float = math.inf
    on_progress: Callable[[int, int], None] = lambda done, total: None
    reused: int = 0
    # What the time limit left out or cut short.
    cut: list[str] = field(default_factory=list)

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.time()

    def run(self, problem: Problem, jobs: Sequence[Job], required: int = 0) -> list[FoldFit | str]:
        """Each job's fit, or why it failed. The first `required` jobs run whatever the time."""
        known = [self.cache.get(problem, job) if self.cache else None for job in jobs]
        results: dict[int, FoldFit | str] = {i: fit for i, fit in enumerate(known) if fit}
        self.reused += len(results)
        waiting = [place for place in range(len(jobs)) if place not in results]
        if self.deadline == math.inf:
            # The longest first, so that no core waits at the end. Folds in turn mix the families,
            # which keeps two that need the GIL from running together.
            waiting.sort(key=lambda i: (jobs[i].fold or 0, -jobs[i].recipe.cost(problem.shape)))
        orders = [(jobs[place], self.deadline, place < required) for place in waiting]
        for done, result in self.workers.each(_attempt, problem, orders):
            results[waiting[done]] = result
            if self.cache and isinstance(result, FoldFit):
                self.cache.put(problem, jobs[waiting[done]], result)
            self.on_progress(len(results), len(jobs))
        return [results[place] for place in range(len(jobs))]

    def candidates(
        self,
        problem: Problem,
        recipes: Sequence[Recipe],
        seed: int,
        folds: range | None = None,
        required: int = 0,
    ) -> list[Candidate]:
        folds = range(len(problem.folds)) if folds is None else folds
        jobs = [Job(recipe, fold, seed) for recipe in recipes for fold in folds]
        results = iter(self.run(problem, jobs, required * len(folds)))
        candidates = []
        for recipe in recipes:
            own = [next(results) for _ in folds]
            failure = next((result for result in own if isinstance(result, str)), None)
            fits = [result for result in own if isinstance(result, FoldFit) and not failure]
            candidates.append(Candidate(recipe, fits, failure))
        self.cut += [candidate.name for candidate in candidates if candidate.was_cut]
        return candidates

    def close(self) -> None:
        self.workers.close()
        if self.cache:
            self.cache.trim()
