import pandas as pd

from assay.learning.candidates import Candidate
from assay.learning.fitter import FitLog, Fitter
from assay.learning.search_spaces import check_space
from assay.learning.training_data import TrainingData
from assay.learning.tuning import Search, TuningResult, choose_start
from assay.parameters.sections import ModellingSettings, TuningSettings
from assay.tables.splitting.subsets import Subset


def check_search_spaces(settings: TuningSettings) -> TuningSettings:
    for family, space in settings.spaces.items():
        check_space(family, space)
    return settings


def tune_leader(
    train: Subset,
    candidates: list[Candidate],
    metric: str,
    modelling: ModellingSettings,
    settings: TuningSettings,
    fitter: Fitter,
    seed: int,
) -> tuple[TuningResult, FitLog]:
    data = TrainingData.of(train)
    chosen = choose_start(data, candidates, metric, modelling.effort, settings)
    if chosen is None:
        return TuningResult.of(best=[], rows=[]), FitLog()
    start, trials = chosen
    return Search(data, start, metric, settings, seed).run(trials, fitter)


def tabulate_trials(tuning: TuningResult) -> pd.DataFrame:
    return tuning.trials
