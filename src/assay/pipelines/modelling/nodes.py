from assay.learning.candidates import Candidate
from assay.learning.families.family import History
from assay.learning.fitter import FitLog, Fitter
from assay.learning.planning.lineup import line_up
from assay.learning.specs import CandidateSpec, named_specs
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
    return line_up(TrainingData.of(train), train.table.schema, named, settings, time_limit)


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
