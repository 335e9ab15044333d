import pandas as pd

from assay.errors import AssayError, suggestion
from assay.learning import plan
from assay.learning.candidates import Candidate, ranked
from assay.learning.fitter import Fitter
from assay.learning.problem import Problem
from assay.learning.search import TRIAL_COLUMNS, search
from assay.parameters import Modelling, Tuning
from assay.tables.splits import Part


def tune_leader(
    train: Part,
    candidates: list[Candidate],
    modelling: Modelling,
    settings: Tuning,
    fitter: Fitter,
    seed: int,
) -> tuple[list[Candidate], pd.DataFrame, pd.DataFrame]:
    problem = Problem.of(train)
    metric = problem.task.checked_metric(modelling.metric)
    tunable = {
        candidate.name: candidate
        for candidate in ranked(problem, candidates, metric)
        if any(settings.spaces.get(candidate.recipe.family_name, {}).values())
    }
    if settings.candidate and settings.candidate not in tunable:
        hint = suggestion(settings.candidate, tunable)
        raise AssayError(f'tuning.candidate: "{settings.candidate}" has no fit or no space. {hint}')
    choices = [tunable[settings.candidate]] if settings.candidate else list(tunable.values())
    counts = [
        plan.trial_count(problem.shape, modelling.effort, choice.recipe)
        if settings.trials is None
        else settings.trials
        for choice in choices
    ]
    # The best candidate whose trials the effort can afford.
    for start, count in zip(choices, counts, strict=True):
        if count or (settings.sampler == "grid" and settings.trials is None):
            tuned, trials = search(problem, start, count, metric, settings, fitter, seed)
            return tuned, trials, trials
    return [], *[pd.DataFrame(columns=TRIAL_COLUMNS)] * 2  # type: ignore[return-value]
