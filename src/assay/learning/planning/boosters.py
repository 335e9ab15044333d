"""The planned LightGBM candidates. They differ in kind, so that a blend gains from each."""

from typing import Any

from assay.learning.families.boosting import round_cost
from assay.learning.families.family import Hyperparameters
from assay.learning.planning.allowance import SECOND_OPINION, Allowance
from assay.learning.specs import CandidateSpec

# A booster gives up leaves to get the rounds that it wants, and is left out below the least.
WANTED_ROUNDS, MIN_ROUNDS, MIN_LEAVES = 120, 40, 4
# Rounds times learning rate is how far a booster gets. With few rounds the rate makes up for them,
# but steps above the highest rate overshoot.
MIN_DISTANCE, MAX_RATE = 12, 0.25
# The rate grows by its first value in every sixth of the rounds, but not before a noisy table has
# had the time to stop.
RAMP_STEPS, MIN_RAMP_ROUNDS = 6, 50
# Leaves grow with the table, so that they stay more than noise.
ROWS_PER_LEAF_STEP = 40_000
# Beyond this many columns, a tree tries a number that grows with their square root, as in a forest.
FULL_WIDTH, MIN_COLUMN_SHARE = 36, 0.05
# The search for a split costs bins times columns times outputs. Where that product is large the
# bins get coarse, and where it is small, fine ones that follow a smooth response cost little.
COARSE_ABOVE, COARSE_BINS = 60, 63
FINE_UP_TO, FINE_BINS = 12, 1023
# With fewer rows, trees of 48 leaves would split on noise.
DEEP_TREE_ROWS = 8000
# With fewer categories, their target means would make a booster too like the others.
MIN_CATEGORIES_FOR_TARGET_MEANS = 4


def randomised(allowance: Allowance) -> CandidateSpec | None:
    return _booster(allowance, leaves=24, leaf_rows=3, column_share=0.7, extra_trees=True)


def deep(allowance: Allowance) -> CandidateSpec | None:
    shape = allowance.shape
    leaves = 48 if shape.rows >= DEEP_TREE_ROWS else 24
    more: Hyperparameters = {"lambda_l2": 3.0}
    if shape.columns * shape.task.outputs <= FINE_UP_TO:
        more["max_bin"] = FINE_BINS
    return _booster(allowance, leaves=leaves, leaf_rows=5, column_share=0.5, **more)


def shallow(allowance: Allowance) -> CandidateSpec | None:
    """It also sees the target and the categories in another way than the others do."""
    more: Hyperparameters = {}
    if allowance.shape.skewed_target:
        more["log_target"] = True
    if allowance.shape.categories >= MIN_CATEGORIES_FOR_TARGET_MEANS:
        more["categories"] = "target"
    return _booster(allowance, leaves=6, leaf_rows=12, column_share=0.5, **more)


def plain(allowance: Allowance) -> CandidateSpec | None:
    return _booster(
        allowance, leaves=48, leaf_rows=2, column_share=0.85, extra_trees=True, **SECOND_OPINION
    )


def with_linear_leaves(allowance: Allowance) -> CandidateSpec | None:
    if allowance.shape.task.outputs > 1:
        return None  # a regression in each leaf of each class's tree costs more than is estimated
    return _booster(
        allowance,
        leaves=12,
        leaf_rows=10,
        column_share=0.7,
        extra_trees=True,
        linear_tree=True,
        linear_lambda=3.0,
        scaling="robust",
    )


def _booster(
    allowance: Allowance, *, leaves: int, leaf_rows: int, column_share: float, **more: Any
) -> CandidateSpec | None:
    shape, level = allowance.shape, allowance.level
    share_when_wide = max(MIN_COLUMN_SHARE, FULL_WIDTH**0.5 / shape.columns**0.5 * column_share)
    settings: Hyperparameters = {
        "min_data_in_leaf": leaf_rows * (1 + shape.rows // ROWS_PER_LEAF_STEP),
        "feature_fraction": round(min(column_share, share_when_wide), 2),
        "pairs": allowance.pairs,
    }
    if shape.columns * shape.task.outputs > COARSE_ABOVE:
        settings["max_bin"] = COARSE_BINS
    settings |= more
    # Smaller trees make cheaper rounds. Below a quarter of the leaves it is another candidate.
    for divisor in (1, 2, 4):
        settings["num_leaves"] = max(MIN_LEAVES, leaves // divisor)
        rounds = min(level.rounds, int(allowance.seconds / round_cost(shape, settings)))
        if rounds >= WANTED_ROUNDS:
            break
    if rounds < MIN_ROUNDS:
        return None
    rate = min(MAX_RATE, max(level.learning_rate, MIN_DISTANCE / rounds))
    settings |= {
        "num_iterations": rounds,
        "learning_rate": round(rate, 3),
        "ramp": max(rounds // RAMP_STEPS, MIN_RAMP_ROUNDS),
    }
    return allowance.spec("lightgbm", settings)
