"""Decision trees, random forests and extra trees."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import log2
from typing import Any

import numpy as np
from sklearn import ensemble, tree

from assay.learning.families.family import Family, Settings, settings_of
from assay.learning.problem import Learned, Lesson, Shape
from assay.storage import stored


@stored
@dataclass(frozen=True)
class Trees:
    """Trees laid end to end, whose leaves' values add up. A leaf's left child is -1."""

    starts: np.ndarray
    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    values: np.ndarray
    bias: np.ndarray

    @classmethod
    def join(cls, parts: Sequence[tuple[np.ndarray, ...]], bias: np.ndarray) -> "Trees":
        """Each part is one tree's left, right, feature, threshold and values."""
        left, right, feature, threshold, values = map(np.concatenate, zip(*parts, strict=True))
        starts = np.cumsum([0, *(len(part[0]) for part in parts)])
        left, right, feature = (part.astype(np.int32) for part in (left, right, feature))
        return cls(starts, left, right, feature, threshold, values.astype(np.float32), bias)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        if self._widest_feature >= x.shape[1]:
            raise ValueError("a tree reads a column that is not there")
        x = np.ascontiguousarray(x)
        leaves = np.array([walker.apply(x) for walker in self._walkers]) + self.starts[:-1, None]
        return self.values.take(leaves, axis=0).sum(axis=0, dtype=float) + self.bias

    @cached_property
    def _widest_feature(self) -> int:
        return int(self.feature.max())

    @cached_property
    def _walkers(self) -> list[Any]:
        """scikit-learn's compiled trees, rebuilt from the arrays. They check no index, so we do."""
        sizes = np.diff(self.starts)
        place, size = (
            np.arange(len(self.left)) - np.repeat(self.starts[:-1], sizes),
            np.repeat(sizes, sizes),
        )
        forward = (np.minimum(self.left, self.right) > place) & (
            np.maximum(self.left, self.right) < size
        )
        if not np.all((self.left == -1) | (forward & (self.feature >= 0))) or sizes.min() < 1:
            raise ValueError("a tree points outside itself")
        make, arguments, state = _empty_tree(self._widest_feature + 1).__reduce__()
        nodes = np.zeros(len(self.left), state["nodes"].dtype)
        nodes["left_child"], nodes["right_child"] = self.left, self.right
        nodes["feature"], nodes["threshold"] = self.feature, self.threshold
        walkers = [make(*arguments) for _ in sizes]
        for walker, part in zip(walkers, np.split(nodes, self.starts[1:-1]), strict=True):
            own = {"node_count": len(part), "nodes": part, "values": np.zeros((len(part), 1, 1))}
            walker.__setstate__(state | own)
        return walkers

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


@cache
def _empty_tree(features: int) -> Any:
    """The pattern for compiled trees, whose constructor and fields differ between releases."""
    return tree.DecisionTreeRegressor().fit(np.zeros((1, max(features, 1))), [0]).tree_


def _fitter(classifier: type, regressor: type) -> Callable[[Lesson, Settings], Learned]:
    def fit(lesson: Lesson, settings: Settings) -> Learned:
        model = (classifier if lesson.classes else regressor)(
            **{"random_state": lesson.seed} | settings
        )
        model.fit(lesson.x, lesson.y, sample_weight=lesson.weights)
        grown = [member.tree_ for member in getattr(model, "estimators_", [model])]
        parts = [
            (t.children_left, t.children_right, t.feature, t.threshold, t.value[:, 0] / len(grown))
            for t in grown
        ]
        return Learned(Trees.join(parts, np.zeros(1)), gives_logits=False)

    return fit


def _cost(seconds_for_a_split: float) -> Callable[[Shape, Settings], float]:
    def cost(shape: Shape, settings: Settings) -> float:
        share = settings.get("max_features", "sqrt" if shape.classes else 1.0)
        tried = share * shape.width if isinstance(share, float) else shape.width**0.5
        work = shape.rows * log2(shape.rows + 1) * (tried + 3) * seconds_for_a_split
        return settings.get("n_estimators", 1) * (6e-4 + work)

    return cost


def _family(classifier: type, regressor: type, seconds: float, **traits: Any) -> Family:
    return Family(
        _fitter(classifier, regressor),
        _cost(seconds),
        more_settings=settings_of(classifier, regressor),
        scaling="none",
        capacity=("min_samples_leaf", [64, 16, 4, 1]),
        **traits,
    )


_FOREST: dict[str, Any] = {"complexity": 5, "kind": "bagged", "defaults": {"n_estimators": 100}}
DECISION_TREE = _family(tree.DecisionTreeClassifier, tree.DecisionTreeRegressor, 2e-8, complexity=2)
RANDOM_FOREST = _family(
    ensemble.RandomForestClassifier, ensemble.RandomForestRegressor, 1.5e-8, **_FOREST
)
EXTRA_TREES = _family(ensemble.ExtraTreesClassifier, ensemble.ExtraTreesRegressor, 7e-9, **_FOREST)
