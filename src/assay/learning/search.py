"""Tuning one candidate with Optuna. Trials come in fixed batches, so a seed repeats them."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
import optuna
import pandas as pd
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import TrialState
from sklearn.model_selection import ParameterGrid

from assay.assessment.metrics import sign
from assay.learning.candidates import Candidate, fold_scores
from assay.learning.fitter import Fitter
from assay.learning.problem import Problem
from assay.parameters import Range, Tuning

BATCH = 4
GRID_POINTS = 4
MOST_KEPT = 8
TRIAL_COLUMNS = [
    "trial",
    "candidate",
    "family",
    "state",
    "metric",
    "value",
    "untuned",
    "change_on_first_folds",
    "folds",
    "seconds",
    "settings",
]


def search(
    problem: Problem,
    start: Candidate,
    trials: int,
    metric: str,
    settings: Tuning,
    fitter: Fitter,
    seed: int,
) -> tuple[list[Candidate], pd.DataFrame]:
    """The best finished trials, for the blend to choose from, and a row for every trial."""
    given = {name: s for name, s in settings.spaces[start.recipe.family_name].items() if s}
    space = {name: _distribution(entry) for name, entry in given.items()}
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        direction="maximize" if sign(metric) > 0 else "minimize",
        sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=BATCH)
        if settings.sampler == "tpe"
        else optuna.samplers.RandomSampler(seed),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=1),
    )
    folds = len(problem.folds)
    first = range(min(2, folds) if settings.pruning and folds > 2 else folds)
    finished: list[tuple[float, Candidate]] = []
    records = []

    def value(candidate: Candidate) -> float:
        return float(fold_scores(problem, metric, candidate.scores).mean())

    # The untuned candidate sets the first bar, so that even the first batch can be pruned.
    untuned, bar = value(start), value(replace(start, fits=start.fits[: len(first)]))
    study.add_trial(optuna.create_trial(value=untuned, intermediate_values={len(first): bar}))
    if settings.sampler == "grid":
        grid = ParameterGrid({name: _grid(entry) for name, entry in given.items()})
        trials = min(settings.trials or len(grid), len(grid))
        for place in np.sort(np.random.default_rng(seed).permutation(len(grid))[:trials]):
            study.enqueue_trial(grid[place])
    for begun in range(0, trials, BATCH):
        if fitter.seconds_left < 0:
            fitter.cut.append(f"{trials - begun} tuning trials")
            break
        asked = [study.ask(space) for _ in range(min(BATCH, trials - begun))]
        recipes = [
            start.recipe.changed(f"{start.name}_trial_{t.number}", **t.params) for t in asked
        ]
        results = dict(zip(asked, fitter.candidates(problem, recipes, seed, first), strict=True))
        early = {trial: value(each) for trial, each in results.items() if not each.failure}
        for trial, score in early.items():
            trial.report(score, step=len(first))
        alive = [
            t
            for t in asked
            if not results[t].failure and (len(first) == folds or not t.should_prune())
        ]
        rest = [results[trial].recipe for trial in alive]
        for trial, more in zip(
            alive, fitter.candidates(problem, rest, seed, range(len(first), folds)), strict=True
        ):
            results[trial] = replace(
                more, fits=[] if more.failure else results[trial].fits + more.fits
            )
        for trial, candidate in results.items():
            state = TrialState.COMPLETE if trial in alive else TrialState.PRUNED
            state = TrialState.FAIL if candidate.failure else state
            score = np.nan if candidate.failure else value(candidate)
            study.tell(trial, score if state == TrialState.COMPLETE else None, state)
            if state == TrialState.COMPLETE:
                finished.append((sign(metric) * score, candidate))
            outcome = f"failed: {candidate.failure}" if candidate.failure else state.name.lower()
            facts = [trial.number, candidate.name, start.recipe.family_name, outcome, metric, score]
            records.append(
                [
                    *facts,
                    untuned,
                    early.get(trial, np.nan) - bar,
                    len(candidate.fits),
                    candidate.seconds,
                    json.dumps(trial.params),
                ]
            )
        finished = sorted(finished, key=lambda pair: -pair[0])[:MOST_KEPT]
    return [candidate for _, candidate in finished], pd.DataFrame(records, columns=TRIAL_COLUMNS)


def _distribution(entry: Range | list[Any]) -> BaseDistribution:
    if isinstance(entry, list):
        return CategoricalDistribution(entry)
    if isinstance(entry.low, int) and isinstance(entry.high, int):
        return IntDistribution(entry.low, entry.high, entry.log, int(entry.step or 1))
    return FloatDistribution(entry.low, entry.high, entry.log, entry.step)


def _grid(entry: Range | list[Any]) -> list[Any]:
    if isinstance(entry, list):
        return entry
    if entry.step:
        points = np.arange(entry.low, entry.high + entry.step / 2, entry.step)
    else:
        points = (np.geomspace if entry.log else np.linspace)(entry.low, entry.high, GRID_POINTS)
    whole = isinstance(entry.low, int) and isinstance(entry.high, int)
    return np.unique(points.round().astype(int) if whole else points).tolist()
