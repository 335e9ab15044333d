"""The candidates of each effort, and their shares of its budget."""

from dataclasses import replace

from assay.learning.planning import for_curves, sizing
from assay.learning.planning.allowance import Allowance, Sizer
from assay.learning.planning.budget import LEVELS, VERY_WIDE, budget
from assay.learning.shape import TableShape
from assay.learning.specs import CandidateSpec
from assay.parameters.sections import Effort

# The most valuable first, since a deadline cuts from the end. Early stopping leaves much of a
# share unspent, so they may add up to more than 1.
SHARES: dict[Effort, dict[str, float]] = {
    "quick": {
        "linear": 0.15,
        "discriminant": 0.1,
        "lightgbm_random": 0.35,
        "lightgbm_deep": 0.35,
        "gaussian_process": 0.2,
        "extra_trees": 0.15,
    },
    "standard": {
        "linear": 0.15,
        "discriminant": 0.1,
        "lightgbm_random": 0.3,
        "lightgbm_deep": 0.3,
        "gaussian_process": 0.12,
        "extra_trees": 0.14,
        "lightgbm_shallow": 0.12,
        "mlp": 0.1,
    },
    "thorough": {
        "linear": 0.15,
        "discriminant": 0.1,
        "lightgbm_random": 0.18,
        "lightgbm_deep": 0.18,
        "gaussian_process": 0.05,
        "extra_trees": 0.08,
        "lightgbm_shallow": 0.08,
        "mlp": 0.06,
        "lightgbm_plain": 0.12,
        "gaussian_process_rough": 0.15,
        "mlp_wide": 0.07,
        "lightgbm_lines": 0.06,
        "knn": 0.02,
    },
}
# Of a very wide table, a fold keeps a column for every ten rows: more would mostly add noise.
ROWS_PER_KEPT_COLUMN, MIN_KEPT_COLUMNS = 10, 100


# A feature that orders the rows goes on beyond its range, where only a straight line follows it.
TREND_SPEC = CandidateSpec("linear_trend", "linear", {"scaling": "standard"})


# Under a time split: the half-life of a row's weight, as a share of the training rows. A line
# needs fewer rows than a booster, so it can forget sooner.
HALF_LIVES = {
    "linear_recent": ("linear", 0.03),
    "lightgbm_recent": ("lightgbm_random", 0.06),
}


def recent_versions(planned: list[CandidateSpec]) -> list[CandidateSpec]:
    """Planned candidates once more, with weights that favour the latest rows."""
    by_name = {spec.name: spec for spec in planned}
    return [
        replace(by_name[source].changed(half_life=half_life), name=name)
        for name, (source, half_life) in HALF_LIVES.items()
        if source in by_name
    ]


# With history: the shares of the candidates that use it, and of those that do not.
WITH_HISTORY = {
    "linear": 0.1,
    "discriminant": 0.05,
    "lightgbm_random": 0.3,
    "lightgbm_deep": 0.25,
    "gaussian_process": 0.16,
    "mlp": 0.22,
}
ROW_ONLY = {"linear": 0.03, "lightgbm_random": 0.08, "gaussian_process": 0.05}
# Where a quick model gains nothing from it, these join the whole usual plan on the row alone.
WITH_DOUBTFUL_HISTORY = {"linear": 0.05, "lightgbm_random": 0.15}


def plan(
    shape: TableShape, effort: Effort, time_limit: float | None = None, *, history_pays: bool = True
) -> list[CandidateSpec]:
    whole = Allowance("", shape, LEVELS[effort], budget(shape, effort, time_limit) / shape.folds)
    if shape.has_curves:
        return _sized(whole, for_curves.SHARES, for_curves.SIZERS)
    if not shape.has_history:
        return _screened(whole, SHARES[effort])
    remembering = _screened(whole, WITH_HISTORY if history_pays else WITH_DOUBTFUL_HISTORY)
    row = replace(whole, shape=shape.of("row"))
    alone = _screened(row, ROW_ONLY if history_pays else SHARES[effort])
    return [
        *(spec.changed(pairs=0) for spec in remembering),
        *(replace(spec.changed(inputs="row"), name=f"{spec.name}_row_only") for spec in alone),
    ]


def _screened(whole: Allowance, shares: dict[str, float]) -> list[CandidateSpec]:
    shape = whole.shape
    if shape.numbers <= VERY_WIDE:
        return _sized(whole, shares, sizing.SIZERS)
    kept = max(MIN_KEPT_COLUMNS, min(shape.rows // ROWS_PER_KEPT_COLUMN, VERY_WIDE))
    specs = _sized(replace(whole, shape=shape.narrowed(kept)), shares, sizing.SIZERS)
    return [spec.changed(most_columns=kept) for spec in specs]


def _sized(
    whole: Allowance, shares: dict[str, float], sizers: dict[str, Sizer]
) -> list[CandidateSpec]:
    specs = (
        sizers[name](replace(whole, name=name, seconds=share * whole.seconds))
        for name, share in shares.items()
    )
    return [spec for spec in specs if spec]
