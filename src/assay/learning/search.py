"""Tuning one candidate with Optuna. Trials come in fixed batches, so a seed repeats them."""

import json
from dataclasses import replace
from typing import Any, NamedTuple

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
FIRST_FOLDS = 2  # after which a trial may be pruned
GRID_POINTS = 4
MOST_KEPT = 8


class Trial(NamedTuple):
    """One row of trials.csv."""

    trial: int
    candidate: str
    family: str
    state: str
    metric: str
    value: float
    untuned: float
    change_on_first_folds: float
    folds: int
    seconds: float
    settings: str


def trials_table(trials: list[Trial]) -> pd.DataFrame:
    return pd.DataFrame(trials, columns=Trial._fields)


class Search:
    def __init__(
        self, problem: Problem, start: Candidate, metric: str, settings: Tuning, seed: int
    ) -> None:
        self.problem, self.start, self.metric = problem, start, metric
        self.settings, self.seed = settings, seed
        self.space = {k: v for k, v in settings.spaces[start.recipe.family_name].items() if v}
        folds = len(problem.folds)
        first = FIRST_FOLDS if settings.pruning and folds > FIRST_FOLDS else folds
        self.first, self.rest = range(first), range(first, folds)
        self.untuned = self._value(start)
        self.bar = self._value(replace(start, fits=start.fits[:first]))

    def run(self, count: int, fitter: Fitter) -> tuple[list[Candidate], pd.DataFrame]:
        """The best finished trials, for the blend to choose from, and a row for every trial."""
        study, space = self._study(), {k: _distribution(v) for k, v in self.space.items()}
        if self.settings.sampler == "grid":
            count = self._enqueue_grid(study)
        best: list[Candidate] = []
        rows: list[Trial] = []
        for begun in range(0, count, BATCH):
            if fitter.seconds_left < 0:
                fitter.cut.append(f"{count - begun} tuning trials")
                break
            asked = [study.ask(space) for _ in range(min(BATCH, count - begun))]
            for trial, candidate in zip(asked, self._fit(asked, fitter), strict=True):
                rows.append(self._tell(study, trial, candidate))
                best += [candidate] * (rows[-1].state == "complete")
            best = sorted(best, key=lambda c: -sign(self.metric) * self._value(c))[:MOST_KEPT]
        return best, trials_table(rows)

    def _value(self, candidate: Candidate) -> float:
        if candidate.failure:
            return np.nan
        return float(fold_scores(self.problem, self.metric, candidate.scores).mean())

    def _study(self) -> optuna.Study:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(
            direction="maximize" if sign(self.metric) > 0 else "minimize",
            sampler=optuna.samplers.TPESampler(seed=self.seed, n_startup_trials=BATCH)
            if self.settings.sampler == "tpe"
            else optuna.samplers.RandomSampler(self.seed),
            pruner=optuna.pruners.MedianPruner(n_startup_trials=1),
        )
        # The untuned candidate sets the first bar, so that even the first batch can be pruned.
        study.add_trial(optuna.create_trial(value=self.untuned, intermediate_values={1: self.bar}))
        return study

    def _enqueue_grid(self, study: optuna.Study) -> int:
        grid = ParameterGrid({name: _grid(entry) for name, entry in self.space.items()})
        places = np.random.default_rng(self.seed).permutation(len(grid))[: self.settings.trials]
        for place in np.sort(places):
            study.enqueue_trial(grid[place])
        return len(places)

    def _fit(self, asked: list[optuna.Trial], fitter: Fitter) -> list[Candidate]:
        """All on the first folds, and those that are not pruned then on the rest."""
        start, problem = self.start, self.problem
        recipes = [
            start.recipe.changed(f"{start.name}_trial_{t.number}", **t.params) for t in asked
        ]
        begun = fitter.candidates(problem, recipes, self.seed, self.first)
        alive = []
        for trial, candidate in zip(asked, begun, strict=True):
            trial.report(early := self._value(candidate), step=1)
            trial.set_user_attr("change", early - self.bar)
            alive += [candidate.recipe] * (not candidate.failure and not trial.should_prune())
        ends = {end.name: end for end in fitter.candidates(problem, alive, self.seed, self.rest)}
        return [
            replace(ends[each.name], fits=each.fits + ends[each.name].fits)
            if each.name in ends
            else each
            for each in begun
        ]

    def _tell(self, study: optuna.Study, trial: optuna.Trial, candidate: Candidate) -> Trial:
        value, change = self._value(candidate), trial.user_attrs["change"]
        if candidate.failure:
            state = f"failed: {candidate.failure}"
            study.tell(trial, state=TrialState.FAIL)
        elif len(candidate.fits) < len(self.problem.folds):
            state = "pruned"
            study.tell(trial, state=TrialState.PRUNED)
        else:
            state = "complete"
            study.tell(trial, value)
        named = (trial.number, candidate.name, candidate.recipe.family_name, state, self.metric)
        cost = (len(candidate.fits), candidate.seconds)
        return Trial(*named, value, self.untuned, change, *cost, json.dumps(trial.params))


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
