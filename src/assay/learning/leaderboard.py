"""The leaderboard: each predictor's fold mean and spread, training score, gap and cost."""

import json

import numpy as np
import pandas as pd

from assay.learning.candidates import Candidate, fold_scores
from assay.learning.ensembles import ScoredPredictor
from assay.learning.training_data import TrainingData
from assay.tasks.metrics import direction


def leaderboard(
    data: TrainingData,
    candidates: list[Candidate],
    options: list[ScoredPredictor],
    chosen: str,
    metric: str,
) -> pd.DataFrame:
    by_name = {candidate.name: candidate for candidate in candidates}
    records = []
    for option in options:
        folds = fold_scores(data, metric, option.scores)
        members = [by_name[member.name] for member in option.predictor.members]
        training = training_score(data, candidates, option, metric)
        own = by_name.get(option.name)
        records.append(
            {
                "candidate": option.name,
                "family": own.spec.family_name if own else "ensemble",
                "kind": option.kind,
                "status": "cut short" if own and own.was_cut else "ok",
                "chosen": option.name == chosen,
                "metric": metric,
                "fold_mean": folds.mean(),
                "fold_std": folds.std(ddof=1) if len(folds) > 1 else np.nan,
                "train_score": training,
                "gap": direction(metric) * (training - folds.mean()),
                "fit_seconds": sum(member.seconds for member in members),
                "score_ms_per_1000": 1e6 * sum(member.scoring_seconds for member in members),
                "settings": json.dumps(own.spec.settings if own else option.weights),
            }
        )
    records.sort(key=lambda record: -direction(metric) * record["fold_mean"])
    records += [
        {
            "candidate": candidate.name,
            "family": candidate.spec.family_name,
            "kind": candidate.spec.family.kind,
            "status": f"failed: {candidate.failure}",
            "chosen": False,
            "metric": metric,
            "settings": json.dumps(candidate.spec.settings),
        }
        for candidate in candidates
        if candidate.failure
    ]
    return pd.DataFrame(records)


def training_score(
    data: TrainingData, candidates: list[Candidate], option: ScoredPredictor, metric: str
) -> float:
    """An ensemble's members may have sampled other rows, so theirs are averaged by weight."""
    by_name = {candidate.name: candidate for candidate in candidates}
    scores = [by_name[name].training_score(data, metric) for name in option.weights]
    return float(np.dot(scores, list(option.weights.values())))
