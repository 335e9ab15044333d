import pandas as pd

from assay.learning.candidates import Candidate
from assay.learning.ensembles import ScoredPredictor
from assay.learning.fitter import FitLog, Fitter
from assay.learning.predictor import Predictor
from assay.learning.selection import Selection, refit, select
from assay.learning.training_data import TrainingData
from assay.learning.tuning import TuningResult
from assay.parameters.sections import EnsemblesSettings
from assay.tables.splitting.subsets import Subset


def blend_stack_and_choose(
    train: Subset,
    candidates: list[Candidate],
    tuning: TuningResult,
    metric: str,
    settings: EnsemblesSettings,
) -> tuple[ScoredPredictor, Selection]:
    return select(TrainingData.of(train), candidates + tuning.best, metric, settings)


def tabulate_leaderboard(selection: Selection) -> pd.DataFrame:
    return selection.leaderboard


def average_or_refit(
    train: Subset,
    chosen: ScoredPredictor,
    selection: Selection,
    candidates: list[Candidate],
    tuning: TuningResult,
    fitter: Fitter,
    seed: int,
) -> tuple[Predictor, FitLog]:
    if not selection.refitted:
        return chosen.predictor, FitLog()
    return refit(TrainingData.of(train), chosen.predictor, candidates + tuning.best, fitter, seed)
