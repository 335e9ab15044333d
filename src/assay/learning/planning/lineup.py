"""The candidates of a run: the effort's own, and those that the user names."""

from assay.learning.fitter import FitLog
from assay.learning.planning.budget import budget
from assay.learning.planning.portfolio import TREND_SPEC, plan, recent_versions
from assay.learning.specs import BASELINE_SPEC, CandidateSpec, with_shared_settings
from assay.learning.training_data import TrainingData
from assay.parameters.sections import ModellingSettings
from assay.tables.typing.schema import Schema


def line_up(
    data: TrainingData,
    schema: Schema,
    named: list[CandidateSpec],
    settings: ModellingSettings,
    time_limit: float | None,
) -> tuple[list[CandidateSpec], FitLog]:
    shape, effort = data.shape, settings.effort
    pays = bool(schema.history and schema.history.pays)
    planned = [] if settings.candidates else plan(shape, effort, time_limit, history_pays=pays)
    if data.ordered:
        planned += recent_versions(planned)
    if planned and schema.clock:
        planned.append(TREND_SPEC)
    share = budget(shape, effort, time_limit) / budget(shape, effort)
    cuts = [f"the plan to {share:.0%} of its size"] if planned and share < 1 else []
    by_name = {spec.name: spec for spec in [*planned, *named]}
    specs = [with_shared_settings(spec, settings) for spec in by_name.values()]
    return [BASELINE_SPEC, *specs], FitLog(cuts)
