import pandas as pd

from assay.errors import AssayError, suggestion
from assay.learning import plan
from assay.learning.candidates import Candidate, contending, ranked
from assay.learning.fitter import Fitter
from assay.learning.problem import Problem
from assay.learning.search import Search, trials_table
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
    # The best candidate whose trials the effort can afford, if it could still take the lead.
    leaders = contending(problem, list(tunable.values()), metric)
    for start in [tunable[settings.candidate]] if settings.candidate else leaders:
        count = settings.trials
        if count is None:
            count = plan.trial_count(problem.shape, modelling.effort, candidates, start)
        if count or (settings.trials is None and settings.sampler == "grid"):
            tuned, trials = Search(problem, start, metric, settings, seed).run(count, fitter)
            return tuned, trials, trials
    return [], trials_table([]), trials_table([])
