"""The candidates for curves, whose features are many, much alike, and often more than the rows."""

from dataclasses import replace

from assay.learning.planning import boosters, sizing
from assay.learning.planning.allowance import Allowance, Sizer
from assay.learning.shape import Inputs
from assay.learning.specs import CandidateSpec

SHARES = {
    "pls": 0.05,
    "kernel_ridge": 0.25,
    "extra_trees": 0.09,
    "gaussian_process_trace": 0.08,
    "kernel_ridge_screened": 0.15,
    "lightgbm_screened": 0.15,
    "ridge": 0.08,
    "lightgbm_overview": 0.06,
    "mlp_screened": 0.12,
}
SCREENED_COLUMNS = 300
PRINCIPAL_COMPONENTS = 16
# A split tries this share of the features if many trees allow it, or else twice their root.
COLUMN_SHARE, MANY_TREES, COLUMNS_TRIED = 0.1, 100, 2
MORE_TREES = 3  # times the usual number
REGRESSION_LEAF_ROWS = 3  # smaller leaves would take most of the time, and fit noise
# With fewer rows these are mostly noise, and now and then win the folds by it.
MIN_BOOSTER_ROWS, MIN_NETWORK_ROWS = 150, 1500
# A kernel on a smaller part of the rows has nothing to add.
ROW_SHARES = (0.8, 0.6)


def _on(sizer: Sizer, *, inputs: Inputs = "all", most_columns: int | None = None) -> Sizer:
    def size(allowance: Allowance) -> CandidateSpec | None:
        spec = sizer(replace(allowance, shape=allowance.shape.of(inputs).narrowed(most_columns)))
        return spec and spec.changed(inputs=inputs, most_columns=most_columns, pairs=0)

    return size


def _from_rows(least: int, sizer: Sizer) -> Sizer:
    return lambda allowance: sizer(allowance) if allowance.shape.rows >= least else None


def _kernel_ridge(allowance: Allowance) -> CandidateSpec | None:
    spec, rows = allowance.spec("kernel_ridge", {}), allowance.shape.rows
    sampled = [spec.changed(most_rows=int(share * rows)) for share in ROW_SHARES]
    return allowance.first_affordable([spec, *sampled])


def _ridge(allowance: Allowance) -> CandidateSpec | None:
    return allowance.first_affordable([allowance.spec("kernel_ridge", {"kernel": "linear"})])


def _extra_trees(allowance: Allowance) -> CandidateSpec | None:
    """As many trees as it can afford, since any one rests on a few features of thousands."""
    shape = allowance.shape
    if not (spec := sizing.extra_trees(allowance)):
        return None
    leaf_rows = shape.task.pick(classifier=1, regressor=REGRESSION_LEAF_ROWS)
    spec = spec.changed(min_samples_leaf=leaf_rows * spec.settings["min_samples_leaf"])
    counts = range(MORE_TREES * allowance.level.trees // shape.folds, 0, -sizing.TREES_STEP)
    few_columns = round(min(sizing.MAX_COLUMN_SHARE, COLUMNS_TRIED / shape.width**0.5), 3)
    sizes = [(max(COLUMN_SHARE, few_columns), count) for count in counts if count >= MANY_TREES]
    sizes += [(few_columns, count) for count in counts]
    return allowance.first_affordable(
        spec.changed(max_features=share, n_estimators=count) for share, count in sizes
    )


def _pls(allowance: Allowance) -> CandidateSpec:
    return allowance.spec("pls", allowance.dense_rows(allowance.shape.width))


def _process_on_components(allowance: Allowance) -> CandidateSpec | None:
    """It follows what is curved in a spectrum's response, where partial least squares cannot."""
    few = replace(allowance, shape=allowance.shape.narrowed(PRINCIPAL_COMPONENTS))
    spec = sizing.gaussian_process(few, steps=24, evenness=0.1)
    return spec and spec.changed(principal_components=PRINCIPAL_COMPONENTS, scaling="standard")


SIZERS: dict[str, Sizer] = {
    "pls": _on(_pls, inputs="trace"),
    "kernel_ridge": _kernel_ridge,
    "extra_trees": _extra_trees,
    "gaussian_process_trace": _on(_process_on_components, inputs="trace"),
    "kernel_ridge_screened": _on(_kernel_ridge, most_columns=SCREENED_COLUMNS),
    "lightgbm_screened": _from_rows(
        MIN_BOOSTER_ROWS, _on(boosters.randomised, most_columns=SCREENED_COLUMNS)
    ),
    "ridge": _ridge,
    # Among so many features, the table's own columns would seldom be tried.
    "lightgbm_overview": _from_rows(MIN_BOOSTER_ROWS, _on(boosters.randomised, inputs="overview")),
    "mlp_screened": _from_rows(
        MIN_NETWORK_ROWS, _on(sizing.network, most_columns=SCREENED_COLUMNS)
    ),
}
