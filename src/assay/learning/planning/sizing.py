"""Each planned candidate in the largest form that its allowance affords."""

from functools import partial
from typing import Any, NamedTuple

from assay.learning.families.family import Hyperparameters
from assay.learning.families.gaussian_process import is_exact
from assay.learning.planning import boosters
from assay.learning.planning.allowance import SECOND_OPINION, Allowance, Sizer
from assay.learning.specs import CandidateSpec

# The linear penalty grows with the columns for each row, as the risk of overfitting does.
PENALTY_PER_COLUMN_PER_ROW = 100
# There is always a linear model, on this many rows if it can afford no more.
MIN_LINEAR_ROWS = 2000
# A discriminant estimates, stores and applies a matrix of columns by columns for each class.
MAX_DISCRIMINANT_WIDTH = 150
# In more columns, all rows are about equally far apart, and a k-d tree visits them all.
MAX_NEIGHBOUR_WIDTH = 12


class ProcessSize(NamedTuple):
    centres: int
    sample: int  # from which the length scales are learned


PROCESS_SIZES = [
    ProcessSize(centres=8000, sample=600),
    ProcessSize(centres=2500, sample=500),
    ProcessSize(centres=1000, sample=400),
    ProcessSize(centres=500, sample=300),
    ProcessSize(centres=300, sample=200),
    ProcessSize(centres=150, sample=150),
]
# Every new row is compared with every centre, so only a process that is exact gets more.
USUAL_CENTRES = 1000

# More trees in a fold gain little, and fewer over all folds give noisy probabilities.
MAX_TREES_PER_FOLD, MIN_TREES = 100, 50
# Its leaves grow with the table, which bounds the stored model's size.
ROWS_PER_LEAF_STEP = 8000
# It tries this many times the usual square root of the columns, as random cuts are weaker.
COLUMNS_TRIED, MAX_COLUMN_SHARE = 2.5, 0.5
# Entropy suits the log loss, but takes a logarithm for each class at every split.
MAX_ENTROPY_CLASSES = 9

# Each count that is tried costs a little less than the one before.
TREES_STEP = 3
# A linear model loses little on a sample, so it is thinned in large steps.
SAMPLE_DIVISORS = (2, 5, 20)

# Larger batches are quicker, but would leave a small table too few steps.
LARGE_BATCH_ROWS = 2000
NETWORK_ROUNDS = (1000, 500, 250, 120, 60, 40, 30, 22, 16, 12, 8)


def linear(allowance: Allowance) -> CandidateSpec:
    shape = allowance.shape
    alpha = max(1, round(PENALTY_PER_COLUMN_PER_ROW * shape.width / shape.rows))
    dense = allowance.dense_rows(shape.width)
    whole = allowance.spec("linear", {"alpha": alpha, "scaling": "robust"} | dense)
    rows = dense.get("most_rows", shape.rows)
    sampled = [whole.changed(most_rows=rows // divisor) for divisor in SAMPLE_DIVISORS]
    return allowance.first_affordable([whole, *sampled]) or whole.changed(most_rows=MIN_LINEAR_ROWS)


def discriminant(allowance: Allowance) -> CandidateSpec | None:
    shape = allowance.shape
    if not shape.task.classes or shape.width > MAX_DISCRIMINANT_WIDTH:
        return None
    spec = allowance.spec("discriminant", allowance.dense_rows(shape.width))
    return allowance.first_affordable([spec])


def gaussian_process(
    allowance: Allowance, *, most_centres: int = USUAL_CENTRES, **more: Any
) -> CandidateSpec | None:
    if not is_exact(allowance.shape, most_centres):
        most_centres = USUAL_CENTRES
    # Each pair is one more length scale to learn from a small sample.
    spec = allowance.spec("gaussian_process", {"pairs": allowance.pairs // 2} | more)
    # Its design matrix has a column for each centre, at half the bytes of a linear model's.
    return allowance.first_affordable(
        spec.changed(**size._asdict(), **allowance.dense_rows(size.centres // 2))
        for size in PROCESS_SIZES
        if size.centres <= most_centres
    )


def extra_trees(allowance: Allowance) -> CandidateSpec | None:
    shape = allowance.shape
    settings: Hyperparameters = {
        "min_samples_leaf": 1 + shape.rows // ROWS_PER_LEAF_STEP,
        "max_features": round(min(MAX_COLUMN_SHARE, COLUMNS_TRIED / shape.width**0.5), 2),
    }
    if 0 < shape.task.classes <= MAX_ENTROPY_CLASSES:
        settings["criterion"] = "entropy"
    spec = allowance.spec("extra_trees", settings)
    most = min(MAX_TREES_PER_FOLD, allowance.level.trees // shape.folds)
    counts = range(most, MIN_TREES // shape.folds, -TREES_STEP)
    return allowance.first_affordable(spec.changed(n_estimators=count) for count in counts)


def network(allowance: Allowance, **more: Any) -> CandidateSpec | None:
    settings = {
        "width": 64,
        "alpha": 0.1,
        "learning_rate": 0.007,
        "pairs": allowance.pairs,
        "batch_size": 256 if allowance.shape.rows >= LARGE_BATCH_ROWS else 128,
    }
    spec = allowance.spec("mlp", settings | more)
    return allowance.first_affordable(spec.changed(rounds=rounds) for rounds in NETWORK_ROUNDS)


def neighbours(allowance: Allowance) -> CandidateSpec | None:
    if allowance.shape.width > MAX_NEIGHBOUR_WIDTH:
        return None
    return allowance.first_affordable([allowance.spec("knn", {"neighbours": 12})])


SIZERS: dict[str, Sizer] = {
    "linear": linear,
    "discriminant": discriminant,
    "lightgbm_random": boosters.randomised,
    "lightgbm_deep": boosters.deep,
    "lightgbm_shallow": boosters.shallow,
    "lightgbm_plain": boosters.plain,
    "lightgbm_lines": boosters.with_linear_leaves,
    "gaussian_process": gaussian_process,
    "gaussian_process_rough": partial(
        gaussian_process, most_centres=8000, kernel="laplace", **SECOND_OPINION
    ),
    "extra_trees": extra_trees,
    "mlp": network,
    "mlp_wide": partial(network, width=128, depth=3, alpha=0.01, **SECOND_OPINION),
    "knn": neighbours,
}
