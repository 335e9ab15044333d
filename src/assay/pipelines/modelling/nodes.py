from assay.learning.candidates import Candidate
from assay.learning.families.family import History
from assay.learning.fitter import FitLog, Fitter
from assay.learning.planning.budget import budget
from assay.learning.planning.portfolio import TREND_SPEC, plan, recent_versions
from assay.learning.specs import BASELINE_SPEC, CandidateSpec, named_specs, with_shared_settings
from assay.learning.training_data import TrainingData
from assay.parameters.sections import ModellingSettings
from assay.tables.splitting.subsets import Subset


def check_candidates(settings: ModellingSettings) -> list[CandidateSpec]:
    return named_specs(settings)


def choose_metric(train: Subset, settings: ModellingSettings) -> str:
    return train.table.schema.task.checked_metric(settings.metric)


def plan_candidates(
    train: Subset, named: list[CandidateSpec], settings: ModellingSettings, time_limit: float | None
) -> tuple[list[CandidateSpec], FitLog]:
    shape, effort = TrainingData.of(train).shape, settings.effort
    history = train.table.schema.history
    pays = bool(history and history.pays)
    planned = [] if settings.candidates else plan(shape, effort, time_limit, history_pays=pays)
    if train.ordered:
        planned += recent_versions(planned)
    if planned and train.table.schema.clock:
        planned.append(TREND_SPEC)
    share = budget(shape, effort, time_limit) / budget(shape, effort)
    cuts = [f"the plan to {share:.0%} of its size"] if planned and share < 1 else []
    by_name = {spec.name: spec for spec in [*planned, *named]}
    specs = [with_shared_settings(spec, settings) for spec in by_name.values()]
    return [BASELINE_SPEC, *specs], FitLog(cuts)


def fit_candidates(
    train: Subset,
    specs: list[CandidateSpec],
    plan_log: FitLog,
    outside: dict[str, Candidate],
    fitter: Fitter,
    seed: int,
) -> tuple[list[Candidate], FitLog]:
    data = TrainingData.of(train)
    # However short the time, there must be a baseline and one model.
    candidates, log = fitter.candidates(data, specs, seed, required=2)
    if data.digest in outside:
        candidates.append(outside[data.digest])
    return candidates, plan_log + log


def log_loss_curves(candidates: list[Candidate]) -> dict[str, History]:
    networks = [candidate for candidate in candidates if candidate.spec.family_name == "torch"]
    return {
        f"{network.name}/fold_{fold}": fit.history
        for network in networks
        for fold, fit in enumerate(network.fits)
    }
