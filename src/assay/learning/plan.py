"""Choosing what to fit from the table's shape and the effort, never from the clock.

Each candidate gets a share of a budget of estimated CPU seconds. It shrinks to fit that share,
and is left out if even its smallest useful form does not.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from assay.learning.candidates import Candidate
from assay.learning.families.boosting import round_cost
from assay.learning.problem import Shape
from assay.learning.recipes import Recipe
from assay.parameters import Effort


@dataclass(frozen=True)
class Level:
    seconds: float  # for a table of up to USUAL_CELLS cells
    rounds: int
    learning_rate: float
    trees: int  # over all folds
    trials: int


LEVELS: dict[Effort, Level] = {
    "quick": Level(seconds=5, rounds=300, learning_rate=0.07, trees=120, trials=0),
    "standard": Level(seconds=12, rounds=600, learning_rate=0.045, trees=240, trials=8),
    "thorough": Level(seconds=70, rounds=2000, learning_rate=0.025, trees=600, trials=32),
}
USUAL_CELLS = 250_000
VERY_WIDE = 600  # beyond this many numeric columns, each fold keeps only its most telling ones
FEWEST_ROUNDS = 40
# Families that hold their rows as a dense matrix of doubles learn from no more cells than this.
DENSE_CELLS = 10_000_000
CURVE_SHARE = 0.07
# CPU seconds of fitting that one second of a time limit pays for.
SECONDS_OF_A_LIMIT = 1.2


def budget(shape: Shape, effort: Effort, time_limit: float | None = None) -> float:
    cells = shape.rows * min(shape.columns, VERY_WIDE)
    usual = LEVELS[effort].seconds * max(1, cells / USUAL_CELLS) ** 0.45
    return min(usual, SECONDS_OF_A_LIMIT * time_limit) if time_limit else usual


def plan(shape: Shape, effort: Effort, time_limit: float | None = None) -> list[Recipe]:
    """The most valuable first, since a deadline cuts from the end."""
    screened = {"most_columns": max(100, min(shape.rows // 10, VERY_WIDE))}
    screened = screened if shape.numbers > VERY_WIDE else {}
    narrowed = shape.narrowed(screened.get("most_columns"))
    planner = _Planner(narrowed, LEVELS[effort], budget(shape, effort, time_limit))
    portfolio = {"quick": planner.quick, "standard": planner.standard, "thorough": planner.thorough}
    return [recipe.changed(None, **screened) for recipe in portfolio[effort]() if recipe]


def trial_count(shape: Shape, effort: Effort, fitted: list[Candidate], start: Candidate) -> int:
    """Early stopping leaves much of the budget unspent on noisy tables. Tuning gets a part."""
    left = budget(shape, effort) - sum(candidate.work(shape) for candidate in fitted)
    count = min(LEVELS[effort].trials, int(0.35 * left / (start.work(shape) + 0.05)))
    return count if count >= 3 else 0


class _Planner:
    def __init__(self, shape: Shape, level: Level, seconds: float) -> None:
        self.shape, self.level, self.seconds = shape, level, seconds / shape.folds
        self.pairs = 8 if shape.numbers > 1 else 0

    def quick(self) -> Iterator[Recipe | None]:
        yield from self._cheap()
        yield self._randomised_booster(0.35)
        yield self._deep_booster(0.35)
        yield self._process(0.2)
        yield self._extra_trees(0.15)

    def standard(self) -> Iterator[Recipe | None]:
        yield from self._cheap()
        yield self._randomised_booster(0.3)
        yield self._deep_booster(0.3)
        yield self._process(0.12)
        yield self._extra_trees(0.14)
        yield self._shallow_booster(0.12)
        yield self._network(0.1)

    def thorough(self) -> Iterator[Recipe | None]:
        yield from self._cheap()
        yield self._randomised_booster(0.18)
        yield self._deep_booster(0.18)
        yield self._process(0.05)
        yield self._extra_trees(0.08)
        yield self._shallow_booster(0.08)
        yield self._network(0.06)
        plain = {"pairs": 0, "seed": 1}
        yield self._booster("lightgbm_plain", 0.12, 48, 2, 0.85, extra_trees=True, **plain)
        yield self._process(0.15, "gaussian_process_rough", most=8000, kernel="laplace", **plain)
        yield self._network(0.07, "mlp_wide", width=128, depth=3, alpha=0.01, **plain)
        if self.shape.outputs == 1:
            lines = {"linear_tree": True, "linear_lambda": 3.0, "scaling": "robust"}
            yield self._booster("lightgbm_lines", 0.06, 12, 10, 0.7, extra_trees=True, **lines)
        if self.shape.width <= 12:
            yield self._first_within(0.02, [Recipe("knn", "knn", {"neighbours": 12})])

    def _first_within(self, share: float, recipes: Iterable[Recipe]) -> Recipe | None:
        return next((r for r in recipes if r.cost(self.shape) <= share * self.seconds), None)

    def _dense(self, width: int) -> dict[str, int]:
        rows = max(DENSE_CELLS // width, 10_000)
        return {"most_rows": rows} if rows < self.shape.rows else {}

    def _cheap(self) -> Iterator[Recipe | None]:
        shape = self.shape
        dense = self._dense(shape.width)
        alpha = max(1, round(100 * shape.width / shape.rows))
        linear = Recipe("linear", "linear", {"alpha": alpha, "scaling": "robust"} | dense)
        rows = dense.get("most_rows", shape.rows)
        smaller = [linear.changed(most_rows=rows // part) for part in (2, 5, 20)]
        yield self._first_within(0.15, [linear, *smaller]) or smaller[-1].changed(most_rows=2000)
        if shape.classes and shape.width <= 150:
            yield self._first_within(0.1, [Recipe("discriminant", "discriminant", dense)])

    def _randomised_booster(self, share: float) -> Recipe | None:
        return self._booster("lightgbm_random", share, 24, 3, 0.7, extra_trees=True)

    def _deep_booster(self, share: float) -> Recipe | None:
        leaves = 24 if self.shape.rows < 8000 else 48
        fine = {"max_bin": 1023} if self.shape.columns * self.shape.outputs <= 12 else {}
        return self._booster("lightgbm_deep", share, leaves, 5, 0.5, lambda_l2=3.0, **fine)

    def _shallow_booster(self, share: float) -> Recipe | None:
        views: dict[str, Any] = {"log_target": True} if self.shape.skewed_target else {}
        views |= {"categories": "target"} if self.shape.categories > 3 else {}
        return self._booster("lightgbm_shallow", share, 6, 12, 0.5, **views)

    def _booster(
        self, name: str, share: float, leaves: int, leaf_rows: int, columns: float, **more: Any
    ) -> Recipe | None:
        shape = self.shape
        settings = {
            "min_data_in_leaf": leaf_rows * (1 + shape.rows // 40_000),
            "feature_fraction": round(min(columns, max(0.05, 6 / shape.columns**0.5 * columns)), 2),
            "pairs": self.pairs,
        }
        settings |= {"max_bin": 63} if shape.columns * shape.outputs > 60 else {}
        for size in (leaves, max(4, leaves // 2), max(4, leaves // 4)):
            settings |= more | {"num_leaves": size}
            rounds = min(self.level.rounds, int(share * self.seconds / round_cost(shape, settings)))
            if rounds >= 3 * FEWEST_ROUNDS:
                break
        rate = round(min(0.25, max(self.level.learning_rate, 12 / max(rounds, 1))), 3)
        pace = {"num_iterations": rounds, "learning_rate": rate, "ramp": max(rounds // 6, 50)}
        return Recipe(name, "lightgbm", settings | pace) if rounds >= FEWEST_ROUNDS else None

    def _process(
        self, share: float, name: str = "gaussian_process", most: int = 1000, **more: Any
    ) -> Recipe | None:
        sizes = [(8000, 600), (2500, 500), (1000, 400), (500, 300), (300, 200), (150, 150)]
        recipe = Recipe(name, "gaussian_process", {"pairs": self.pairs // 2} | more)
        most = min(most, 1000) if self.shape.classes or self.shape.rows > most else most
        forms = (
            recipe.changed(None, centres=n, sample=sample, **self._dense(n // 2))
            for n, sample in sizes
            if n <= most
        )
        return self._first_within(share, forms)

    def _extra_trees(self, share: float) -> Recipe | None:
        shape, most = self.shape, min(100, self.level.trees // self.shape.folds)
        settings: dict[str, Any] = {"min_samples_leaf": 1 + shape.rows // 8000}
        settings["max_features"] = round(min(0.5, 2.5 / shape.width**0.5), 2)
        settings |= {"criterion": "entropy"} if 0 < shape.classes < 10 else {}
        recipe = Recipe("extra_trees", "extra_trees", settings)
        counts = range(most, 50 // shape.folds, -3)
        return self._first_within(share, (recipe.changed(n_estimators=n) for n in counts))

    def _network(self, share: float, name: str = "mlp", **more: Any) -> Recipe | None:
        settings = {"width": 64, "alpha": 0.1, "learning_rate": 0.007, "pairs": self.pairs}
        settings["batch_size"] = 128 if self.shape.rows < 2000 else 256
        recipe = Recipe(name, "mlp", settings | more)
        lengths = (1000, 500, 250, 120, 60, 40, 30, 22, 16, 12, 8)
        return self._first_within(share, (recipe.changed(rounds=n) for n in lengths))
