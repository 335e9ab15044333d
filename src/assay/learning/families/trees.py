"""Fitted trees as plain arrays, for forests and for the histogram booster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from assay.storage import stored
from assay.tables.sampling import thinned

LEAF = -1  # as a left child
CHECKED_ROWS = 64


class TreeNodes(NamedTuple):
    """One entry for each node."""

    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    gaps_go_left: np.ndarray
    values: np.ndarray


@stored("LevelSet")
@dataclass(frozen=True)
class LevelSet:
    """A split on categories, as one more column: 1 where the cell is among these levels."""

    column: int
    levels: np.ndarray


@stored("Trees")
@dataclass(frozen=True)
class Trees:
    """Trees laid end to end, whose leaves' values add up."""

    starts: np.ndarray
    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    values: np.ndarray
    bias: np.ndarray
    gaps_go_left: np.ndarray
    level_sets: list[LevelSet] = field(default_factory=list)

    @classmethod
    def join(
        cls, trees: Sequence[TreeNodes], bias: np.ndarray, level_sets: Sequence[LevelSet] = ()
    ) -> Self:
        nodes = TreeNodes(*map(np.concatenate, zip(*trees, strict=True)))
        return cls(
            starts=np.cumsum([0, *(len(each.left) for each in trees)]),
            left=nodes.left.astype(np.int32),
            right=nodes.right.astype(np.int32),
            feature=nodes.feature.astype(np.int32),
            threshold=nodes.threshold,
            values=nodes.values.astype(np.float32),
            bias=bias,
            gaps_go_left=nodes.gaps_go_left.astype(np.uint8),
            level_sets=list(level_sets),
        )

    def checked_against(self, original: Callable[[np.ndarray], np.ndarray], x: np.ndarray) -> Self:
        """A setting that the copy cannot express must fail the fit, and not change its scores."""
        rows = thinned(x, CHECKED_ROWS)
        expected = original(rows).reshape(len(rows), -1)
        if not np.allclose(self(rows), expected, rtol=1e-4, atol=1e-4):
            raise ValueError("its trees cannot be stored exactly with these settings")
        return self

    def __call__(self, x: np.ndarray) -> np.ndarray:
        if self.level_sets:
            members = [np.isin(x[:, each.column], each.levels) for each in self.level_sets]
            x = np.column_stack([x, *members])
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
        """scikit-learn's compiled trees, rebuilt from the arrays."""
        self._check_children()
        make, arguments, state = _empty_tree(self._widest_feature + 1).__reduce__()
        nodes = np.zeros(len(self.left), state["nodes"].dtype)
        nodes["left_child"], nodes["right_child"] = self.left, self.right
        nodes["feature"], nodes["threshold"] = self.feature, self.threshold
        nodes["missing_go_to_left"] = self.gaps_go_left
        walkers = []
        for own in np.split(nodes, self.starts[1:-1]):
            walker = make(*arguments)
            unused_values = np.zeros((len(own), 1, 1))
            walker.__setstate__(
                state | {"node_count": len(own), "nodes": own, "values": unused_values}
            )
            walkers.append(walker)
        return walkers

    def _check_children(self) -> None:
        """The compiled trees check no index, and a damaged file must not crash the process."""
        sizes = np.diff(self.starts)
        index_in_tree = np.arange(len(self.left)) - np.repeat(self.starts[:-1], sizes)
        points_forward = np.minimum(self.left, self.right) > index_in_tree
        stays_inside = np.maximum(self.left, self.right) < np.repeat(sizes, sizes)
        is_sound_split = points_forward & stays_inside & (self.feature >= 0)
        if not np.all((self.left == LEAF) | is_sound_split) or sizes.min() < 1:
            raise ValueError("a tree points outside itself")

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


@cache
def _empty_tree(features: int) -> Any:
    """The pattern for compiled trees, whose constructor and fields differ between releases."""
    return DecisionTreeRegressor().fit(np.zeros((1, max(features, 1))), [0]).tree_
