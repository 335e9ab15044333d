"""Validation and learning curves of one candidate, from a few small extra fits on one fold."""

from dataclasses import dataclass, replace

import pandas as pd

from assay.learning.candidates import Candidate
from assay.learning.fitter import Fitter
from assay.learning.folds import FoldFit, Job
from assay.learning.problem import Problem
from assay.storage import stored

ROW_SHARES = (1 / 8, 1 / 4, 1 / 2)
FEWEST_ROWS = 500
COLUMNS = ["x", "training", "validation"]


@stored
@dataclass(frozen=True)
class Curves:
    """Each table has the columns x, training and validation, in the task's loss metric."""

    candidate: str
    setting: str
    capacity_rows: int
    by_capacity: pd.DataFrame
    by_rows: pd.DataFrame
    # The best candidate that trains in rounds, which may be another one.
    rounds_candidate: str | None
    stopped_at: int | None
    by_round: pd.DataFrame
    network_by_round: pd.DataFrame  # of the best `torch` candidate, if that is not the one above


def trace_curves(
    problem: Problem, ranked: list[Candidate], fitter: Fitter, seed: int, budget: float
) -> Curves:
    """Curves for the best candidate, on as many rows as `budget` CPU seconds allow."""
    leader, fold, task = ranked[0], len(problem.folds) - 1, problem.task
    learned, held = problem.folds[fold]
    setting, values = leader.recipe.family.capacity or ("", [])
    recipes = [leader.recipe.changed(**{setting: value}) for value in values]  # type: ignore[arg-type]

    # Like the leader, these fits will stop before their last round.
    used = leader.work(problem.shape) / max(leader.recipe.cost(problem.shape) * (fold + 1), 1e-9)

    def cost(rows: int) -> float:
        sizes = [(leader.recipe, max(1, int(2 * share * rows))) for share in ROW_SHARES]
        sizes += [(recipe, rows) for recipe in recipes]
        return used * sum(recipe.cost(replace(problem.shape, rows=size)) for recipe, size in sizes)

    rows = len(learned)
    while rows > FEWEST_ROWS and cost(rows) > budget:
        rows = int(rows * 0.8)
    sizes = sorted({max(5, int(share * min(2 * rows, len(learned)))) for share in ROW_SHARES})
    jobs = [Job(recipe.changed(most_rows=rows), fold, seed) for recipe in recipes]
    jobs += [Job(leader.recipe.changed(most_rows=size), fold, seed) for size in sizes]
    fits = fitter.run(problem, jobs)
    if fitter.seconds_left < 0 and any(isinstance(fit, str) for fit in fits):
        fitter.cut.append("points of the validation and learning curves")

    def table(points: list[tuple[float, FoldFit | str]]) -> pd.DataFrame:
        records = [
            (
                x,
                task.score(task.loss_metric, problem.y[fit.sample], fit.sample_scores),
                task.score(task.loss_metric, problem.y[held], fit.held_scores),
            )
            for x, fit in points
            if isinstance(fit, FoldFit)
        ]
        return pd.DataFrame(records, columns=COLUMNS, dtype=float)

    whole = min(len(learned), leader.recipe.preparation["most_rows"] or len(learned))
    by_rows = [*zip(sizes, fits[len(values) :], strict=True), (whole, leader.fits[fold])]
    stepwise = next((candidate for candidate in ranked if candidate.fits[fold].history), None)
    network = next((each for each in ranked if each.recipe.family_name == "torch"), None)

    def history(candidate: Candidate | None) -> pd.DataFrame:
        return pd.DataFrame(candidate.fits[fold].history if candidate else [], columns=COLUMNS)

    return Curves(
        candidate=leader.name,
        setting=setting,
        capacity_rows=rows,
        by_capacity=table(list(zip(values, fits, strict=False))),
        by_rows=table(sorted(dict(by_rows).items())),
        rounds_candidate=stepwise.name if stepwise else None,
        stopped_at=stepwise.fits[fold].rounds if stepwise else None,
        by_round=history(stepwise),
        network_by_round=history(None if network is stepwise else network),
    )
