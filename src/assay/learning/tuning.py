"""Tuning one candidate with Optuna. Trials come in fixed batches, so a seed repeats them."""

import json
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import optuna
import pandas as pd
from optuna.trial import TrialState
from sklearn.model_selection import ParameterGrid

from assay.errors import AssayError, suggestion
from assay.learning.candidates import Candidate, close_to_the_lead, fold_scores, ranked
from assay.learning.fitter import FitLog, Fitter
from assay.learning.planning.budget import trial_count
from assay.learning.search_spaces import distribution, grid_points
from assay.learning.training_data import TrainingData
from assay.parameters.sections import Effort, TuningSettings
from assay.storage import stored
from assay.tasks.metrics import direction

BATCH = 4
FIRST_FOLDS = 2  # after which a trial may be pruned
MAX_KEPT = 8


class TrialRow(NamedTuple):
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


@stored("TuningResult")
@dataclass(frozen=True)
class TuningResult:
    best: list[Candidate]  # the best finished trials, for the blend to choose from
    trials: pd.DataFrame

    @classmethod
    def of(cls, best: list[Candidate], rows: list[TrialRow]) -> Self:
        return cls(best, pd.DataFrame(rows, columns=TrialRow._fields))


def choose_start(
    data: TrainingData,
    candidates: list[Candidate],
    metric: str,
    effort: Effort,
    settings: TuningSettings,
) -> tuple[Candidate, int] | None:
    """The candidate to tune, and how many trials it gets."""
    tunable = {
        candidate.name: candidate
        for candidate in ranked(data, candidates, metric)
        if any(settings.spaces.get(candidate.spec.family_name, {}).values())
    }
    if not settings.candidate:
        starts = close_to_the_lead(data, list(tunable.values()), metric)
    elif settings.candidate in tunable:
        starts = [tunable[settings.candidate]]
    else:
        hint = suggestion(settings.candidate, tunable)
        raise AssayError(f'tuning.candidate: "{settings.candidate}" has no fit or no space. {hint}')
    # The best candidate whose trials the effort can afford. A grid has a size of its own.
    whole_grid = settings.trials is None and settings.sampler == "grid"
    for start in starts:
        count = settings.trials
        if count is None:
            count = trial_count(data.shape, effort, candidates, start)
        if count or whole_grid:
            return start, count
    return None


class Search:
    def __init__(
        self, data: TrainingData, start: Candidate, metric: str, settings: TuningSettings, seed: int
    ) -> None:
        self.data, self.start, self.metric = data, start, metric
        self.settings, self.seed = settings, seed
        space = settings.spaces[start.spec.family_name]
        self.space = {name: entry for name, entry in space.items() if entry}
        folds = len(data.folds)
        first = min(FIRST_FOLDS, folds) if settings.pruning else folds
        self.first_folds, self.other_folds = range(first), range(first, folds)
        self.untuned = self._value(start)
        self.untuned_on_first_folds = self._value(replace(start, fits=start.fits[:first]))

    def run(self, count: int, fitter: Fitter) -> tuple[TuningResult, FitLog]:
        study = self._create_study()
        space = {name: distribution(entry) for name, entry in self.space.items()}
        if self.settings.sampler == "grid":
            count = self._enqueue_grid(study)
        best: list[Candidate] = []
        rows: list[TrialRow] = []
        log = FitLog()
        for done in range(0, count, BATCH):
            if fitter.out_of_time:
                log += FitLog(cuts=[f"{count - done} tuning trials"])
                break
            trials = [study.ask(space) for _ in range(min(BATCH, count - done))]
            candidates, batch_log = self._fit(trials, fitter)
            log += batch_log
            for trial, candidate in zip(trials, candidates, strict=True):
                row = self._tell(study, trial, candidate)
                rows.append(row)
                if row.state == "complete":
                    best.append(candidate)
            best.sort(key=lambda candidate: -direction(self.metric) * self._value(candidate))
            best = best[:MAX_KEPT]
        return TuningResult.of(best, rows), log

    def _value(self, candidate: Candidate) -> float:
        if candidate.failure:
            return np.nan
        return float(fold_scores(self.data, self.metric, candidate.scores).mean())

    def _create_study(self) -> optuna.Study:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler: optuna.samplers.BaseSampler = optuna.samplers.RandomSampler(self.seed)
        if self.settings.sampler == "tpe":
            sampler = optuna.samplers.TPESampler(seed=self.seed, n_startup_trials=BATCH)
        study = optuna.create_study(
            direction="maximize" if direction(self.metric) > 0 else "minimize",
            sampler=sampler,
            pruner=optuna.pruners.MedianPruner(n_startup_trials=1),
        )
        # The untuned candidate sets the first bar, so that even the first batch can be pruned.
        early = {1: self.untuned_on_first_folds}
        study.add_trial(optuna.create_trial(value=self.untuned, intermediate_values=early))
        return study

    def _enqueue_grid(self, study: optuna.Study) -> int:
        grid = ParameterGrid({name: grid_points(entry) for name, entry in self.space.items()})
        indices = np.random.default_rng(self.seed).permutation(len(grid))[: self.settings.trials]
        for index in np.sort(indices):
            study.enqueue_trial(grid[index])
        return len(indices)

    def _fit(self, trials: list[optuna.Trial], fitter: Fitter) -> tuple[list[Candidate], FitLog]:
        """All on the first folds, and those that are not pruned then on the others."""
        specs = [
            replace(
                self.start.spec.changed(**trial.params),
                name=f"{self.start.name}_trial_{trial.number}",
            )
            for trial in trials
        ]
        begun, first_log = fitter.candidates(self.data, specs, self.seed, folds=self.first_folds)
        promising = []
        for trial, candidate in zip(trials, begun, strict=True):
            early_value = self._value(candidate)
            trial.report(early_value, step=1)
            trial.set_user_attr("change", early_value - self.untuned_on_first_folds)
            if not candidate.failure and not trial.should_prune():
                promising.append(candidate.spec)
        ends, other_log = fitter.candidates(self.data, promising, self.seed, folds=self.other_folds)
        by_name = {candidate.name: candidate for candidate in begun}
        for end in ends:
            by_name[end.name] = replace(end, fits=by_name[end.name].fits + end.fits)
        return list(by_name.values()), first_log + other_log

    def _tell(self, study: optuna.Study, trial: optuna.Trial, candidate: Candidate) -> TrialRow:
        value = self._value(candidate)
        if candidate.failure:
            state = f"failed: {candidate.failure}"
            study.tell(trial, state=TrialState.FAIL)
        elif len(candidate.fits) < len(self.data.folds):
            state = "pruned"
            study.tell(trial, state=TrialState.PRUNED)
        else:
            state = "complete"
            study.tell(trial, value)
        return TrialRow(
            trial=trial.number,
            candidate=candidate.name,
            family=candidate.spec.family_name,
            state=state,
            metric=self.metric,
            value=value,
            untuned=self.untuned,
            change_on_first_folds=trial.user_attrs["change"],
            folds=len(candidate.fits),
            seconds=candidate.seconds,
            settings=json.dumps(trial.params),
        )
