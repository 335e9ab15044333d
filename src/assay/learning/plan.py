"""Choosing what to fit from the table's shape and the effort, never from the clock."""

from collections.abc import Iterator

from assay.learning.problem import Shape
from assay.learning.recipes import Recipe
from assay.parameters import Effort

# CPU seconds, as the families estimate them, for a table of up to USUAL_CELLS cells.
BUDGETS: dict[Effort, float] = {"quick": 5, "standard": 13, "thorough": 70}
USUAL_CELLS = 300_000


def budget(shape: Shape, effort: Effort) -> float:
    return BUDGETS[effort] * max(1, shape.rows * shape.columns / USUAL_CELLS) ** 0.7


def plan(shape: Shape, effort: Effort, seconds: float | None) -> list[Recipe]:
    return list(_portfolio(shape))


def _portfolio(shape: Shape) -> Iterator[Recipe]:
    yield Recipe("linear", "linear")
    yield Recipe("lightgbm", "lightgbm")
    yield Recipe("mlp", "mlp")


def trial_count(shape: Shape, effort: Effort, start: Recipe) -> int:
    return 4


def curve_budget(shape: Shape, effort: Effort) -> float:
    return 0.06 * budget(shape, effort)
