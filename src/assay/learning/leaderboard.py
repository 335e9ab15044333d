"""The leaderboard: every contender's fold mean and spread, training score, gap and cost."""

import json

import numpy as np
import pandas as pd

from assay.assessment.metrics import sign
from assay.learning.candidates import Candidate, fold_scores
from assay.learning.ensembles import Contender
from assay.learning.problem import Problem


def leaderboard(
    problem: Problem, candidates: list[Candidate], field: list[Contender], chosen: str, metric: str
) -> pd.DataFrame:
    by_name = {candidate.name: candidate for candidate in candidates}
    records = []
    for contender in field:
        folds = fold_scores(problem, metric, contender.scores)
        members = [by_name[member.name] for member in contender.predictor.members]
        training = _training_score(problem, contender, members, metric)
        own = by_name.get(contender.name)
        records.append(
            {
                "candidate": contender.name,
                "family": own.recipe.family_name if own else "ensemble",
                "kind": contender.kind,
                "status": "cut short" if own and own.was_cut else "ok",
                "chosen": contender.name == chosen,
                "metric": metric,
                "fold_mean": folds.mean(),
                "fold_std": folds.std(ddof=1) if len(folds) > 1 else np.nan,
                "train_score": training,
                "gap": sign(metric) * (training - folds.mean()),
                "fit_seconds": sum(member.seconds for member in members),
                "score_ms_per_1000": 1e6 * sum(member.scoring_seconds for member in members),
                "settings": json.dumps(own.recipe.settings if own else contender.weights),
            }
        )
    records.sort(key=lambda record: -sign(metric) * record["fold_mean"])
    records += [
        {
            "candidate": candidate.name,
            "family": candidate.recipe.family_name,
            "kind": candidate.recipe.family.kind,
            "status": f"failed: {candidate.failure}",
            "chosen": False,
            "metric": metric,
            "settings": json.dumps(candidate.recipe.settings),
        }
        for candidate in candidates
        if candidate.failure
    ]
    return pd.DataFrame(records)


def _training_score(
    problem: Problem, contender: Contender, members: list[Candidate], metric: str
) -> float:
    """An ensemble's members may have sampled other rows, so theirs are averaged by weight."""
    scores = [member.training_score(problem, metric) for member in members]
    return float(np.dot(scores, list(contender.weights.values())))


def skills(
    problem: Problem, candidates: list[Candidate], chosen: Contender, baseline: Contender
) -> tuple[float, float]:
    """The share of the baseline's loss that is removed, on learned rows and on held-out rows."""
    task, by_name = problem.task, {candidate.name: candidate for candidate in candidates}
    learned, held = [], []
    for contender in (chosen, baseline):
        members = [by_name[name] for name in contender.weights]
        learned.append(_training_score(problem, contender, members, task.loss_metric))
        held.append(task.score(task.loss_metric, problem.y[problem.validated], contender.scores))
    return 1 - learned[0] / max(learned[1], 1e-300), 1 - held[0] / max(held[1], 1e-300)
