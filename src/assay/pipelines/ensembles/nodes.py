import pandas as pd

from assay.learning import ensembles
from assay.learning.candidates import Candidate
from assay.learning.ensembles import Contender
from assay.learning.fitter import Fitter
from assay.learning.leaderboard import leaderboard, skills
from assay.learning.predictor import Predictor
from assay.learning.problem import Problem
from assay.model.study import Selection
from assay.parameters import Ensembles, Modelling
from assay.tables.splits import Part


def blend_stack_and_choose(
    train: Part,
    candidates: list[Candidate],
    tuned: list[Candidate],
    modelling: Modelling,
    settings: Ensembles,
) -> tuple[Contender, Selection, pd.DataFrame]:
    problem, fitted = Problem.of(train), candidates + tuned
    metric = problem.task.checked_metric(modelling.metric)
    field = ensembles.contenders(problem, fitted, settings)
    chosen = ensembles.choose(problem, field, metric, settings.choose)
    baseline, simplest, *_ = sorted(field, key=lambda contender: contender.complexity)
    board = leaderboard(problem, fitted, field, chosen.name, metric)
    selection = Selection(
        chosen.name,
        chosen.weights,
        _refits(train, settings),
        board,
        baseline.predictor,
        simplest.name,
        simplest.scores,
        *skills(problem, fitted, chosen, baseline),
    )
    return chosen, selection, board


def average_or_refit(
    train: Part,
    chosen: Contender,
    candidates: list[Candidate],
    tuned: list[Candidate],
    settings: Ensembles,
    fitter: Fitter,
    seed: int,
) -> Predictor:
    if not _refits(train, settings):
        return chosen.predictor
    return ensembles.refit(Problem.of(train), chosen.predictor, candidates + tuned, fitter, seed)


def _refits(train: Part, settings: Ensembles) -> bool:
    return train.ordered if settings.refit is None else settings.refit
