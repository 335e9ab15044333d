"""Validation and learning curves of one candidate, from a few small extra fits on one fold."""

from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from assay.learning.candidates import Candidate
from assay.learning.fitter import FitLog, Fitter, Outcome
from assay.learning.folds import FitJob, FoldFit
from assay.learning.specs import CandidateSpec
from assay.learning.training_data import TrainingData
from assay.storage import stored

ROW_SHARES = (1 / 8, 1 / 4, 1 / 2)
MIN_CAPACITY_ROWS = 500
MIN_FIT_ROWS = 5
SHRINKING = 0.8
COLUMNS = ["x", "training", "validation"]


@stored("Curves")
@dataclass(frozen=True)
class LearningCurves:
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
    data: TrainingData, best_first: list[Candidate], fitter: Fitter, seed: int, budget: float
) -> tuple[LearningCurves, FitLog]:
    """Curves for the best candidate, on as many rows as `budget` CPU seconds allow."""
    leader, last_fold = best_first[0], len(data.folds) - 1
    fold_size = len(data.folds[last_fold].train)
    setting, values = leader.spec.family.capacity or ("", [])
    varied = [leader.spec.changed(**{setting: value}) for value in values]
    rows = _affordable_rows(data, leader, varied, budget)
    largest = min(2 * rows, fold_size)
    sizes = sorted({max(MIN_FIT_ROWS, int(share * largest)) for share in ROW_SHARES})

    specs = [spec.changed(most_rows=rows) for spec in varied]
    specs += [leader.spec.changed(most_rows=size) for size in sizes]
    outcomes, log = fitter.run(data, [FitJob(spec, last_fold, seed) for spec in specs])
    if fitter.out_of_time and any(isinstance(outcome, str) for outcome in outcomes):
        log += FitLog(cuts=["points of the validation and learning curves"])
    by_capacity = dict(zip(values, outcomes[: len(values)], strict=True))
    by_rows: dict[float, Outcome] = dict(zip(sizes, outcomes[len(values) :], strict=True))
    leader_rows = min(fold_size, leader.spec.preparation["most_rows"] or fold_size)
    by_rows[leader_rows] = leader.fits[last_fold]

    stepwise = next((each for each in best_first if each.fits[last_fold].history), None)
    network = next((each for each in best_first if each.spec.family_name == "torch"), None)

    def history(candidate: Candidate | None) -> pd.DataFrame:
        return pd.DataFrame(candidate.fits[last_fold].history if candidate else [], columns=COLUMNS)

    curves = LearningCurves(
        candidate=leader.name,
        setting=setting,
        capacity_rows=rows,
        by_capacity=_losses(data, by_capacity),
        by_rows=_losses(data, dict(sorted(by_rows.items()))),
        rounds_candidate=stepwise.name if stepwise else None,
        stopped_at=stepwise.fits[last_fold].rounds if stepwise else None,
        by_round=history(stepwise),
        network_by_round=history(None if network is stepwise else network),
    )
    return curves, log


def _affordable_rows(
    data: TrainingData, leader: Candidate, varied: list[CandidateSpec], budget: float
) -> int:
    """The rows for the validation curve. The learning curve's fits take shares of twice that."""
    shape = data.shape
    # Like the leader, these fits will stop before their last round.
    share_used = leader.work(shape) / max(leader.spec.cost(shape) * shape.folds, 1e-9)

    def cost(rows: int) -> float:
        fits = [(leader.spec, max(1, int(2 * share * rows))) for share in ROW_SHARES]
        fits += [(spec, rows) for spec in varied]
        return share_used * sum(spec.cost(replace(shape, rows=size)) for spec, size in fits)

    rows = len(data.folds[-1].train)
    while rows > MIN_CAPACITY_ROWS and cost(rows) > budget:
        rows = int(rows * SHRINKING)
    return rows


def _losses(data: TrainingData, outcomes: dict[float, Outcome]) -> pd.DataFrame:
    loss = partial(data.task.score, data.task.loss_metric)
    valid_y = data.y[data.folds[-1].valid]
    records = [
        (x, loss(data.y[fit.sample], fit.sample_scores), loss(valid_y, fit.valid_scores))
        for x, fit in outcomes.items()
        if isinstance(fit, FoldFit)
    ]
    return pd.DataFrame(records, columns=COLUMNS, dtype=float)
