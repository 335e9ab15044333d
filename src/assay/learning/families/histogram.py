"""scikit-learn's histogram booster, copied into plain trees."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from assay.learning.families.boosting import LIGHTGBM
from assay.learning.families.family import Family, FitData, FitResult, Hyperparameters, settings_of
from assay.learning.families.trees import LEAF, LevelSet, TreeNodes, Trees

MAX_ROUNDS, PATIENCE = 1000, 20
TIMES_LIGHTGBM_COST = 3


def fit_histogram(data: FitData, settings: Hyperparameters) -> FitResult:
    stops_early = data.valid_x is not None
    options: Hyperparameters = {
        "random_state": data.seed,
        "early_stopping": stops_early,
        "n_iter_no_change": PATIENCE,
        "categorical_features": data.categorical or None,
    }
    validation = {}
    if stops_early:
        options["max_iter"] = MAX_ROUNDS
        validation = {"X_val": data.valid_x, "y_val": data.valid_y}
    options |= settings
    if data.rounds:
        options["max_iter"] = data.rounds
    estimator = data.task.pick(
        classifier=HistGradientBoostingClassifier, regressor=HistGradientBoostingRegressor
    )
    model = estimator(**options).fit(data.x, data.y, data.weights, **validation)

    # The first score is that of no tree at all.
    losses = np.column_stack([-model.train_score_, -model.validation_score_])[1:]
    rounds = int(losses[:, 1].argmin()) + 1 if stops_early else model.n_iter_
    history = [[round_, *pair] for round_, pair in enumerate(losses.tolist(), start=1)]
    del model._predictors[rounds:]
    original = getattr(model, data.task.pick(classifier="decision_function", regressor="predict"))
    copy = _Copier(model).trees().checked_against(original, data.x)
    return FitResult(copy, rounds=rounds, history=history)


class _Copier:
    def __init__(self, model: Any) -> None:
        self.model = model
        self.level_sets: list[LevelSet] = []
        self.columns = np.arange(model.n_features_in_)
        self.levels: list[np.ndarray] = []
        if model.is_categorical_ is not None:
            # The estimator moves its categorical columns to the front, and numbers their levels.
            self.columns = np.argsort(~model.is_categorical_, kind="stable")
            self.levels = model._preprocessor.named_transformers_["encoder"].categories_

    def trees(self) -> Trees:
        trees = [
            self._tree(predictor, output)
            for predictors in self.model._predictors
            for output, predictor in zip(np.eye(len(predictors)), predictors, strict=True)
        ]
        return Trees.join(trees, self.model._baseline_prediction[0], self.level_sets)

    def _tree(self, predictor: Any, output: np.ndarray) -> TreeNodes:
        """`output` is 1 for the class that this tree scores, and 0 for the others."""
        nodes = predictor.nodes
        tree = TreeNodes(
            left=np.where(nodes["is_leaf"], LEAF, nodes["left"].astype(int)),
            right=nodes["right"].astype(int),
            feature=self.columns[nodes["feature_idx"]],
            threshold=nodes["num_threshold"].copy(),
            gaps_go_left=nodes["missing_go_to_left"],
            values=np.outer(nodes["value"], output),
        )
        for index in np.flatnonzero(nodes["is_categorical"] & ~nodes["is_leaf"].astype(bool)):
            node = nodes[index]
            levels = self.levels[node["feature_idx"]]
            bits = predictor.raw_left_cat_bitsets[node["bitset_idx"]].view(np.uint8)
            goes_left = np.unpackbits(bits, bitorder="little")[: len(levels)]
            # Gaps and unknown levels take one side, so the set lists the levels of the other.
            others = levels[goes_left != node["missing_go_to_left"]]
            self.level_sets.append(LevelSet(int(tree.feature[index]), others))
            tree.feature[index] = len(self.columns) + len(self.level_sets) - 1
            tree.threshold[index] = 0.5
            if not node["missing_go_to_left"]:
                tree.left[index], tree.right[index] = node["right"], node["left"]
        return tree


HIST_GRADIENT_BOOSTING = Family(
    fit_histogram,
    lambda shape, settings: TIMES_LIGHTGBM_COST * LIGHTGBM.cost(shape, settings),
    complexity=6,
    kind="boosted",
    more_settings=settings_of(HistGradientBoostingClassifier, HistGradientBoostingRegressor),
    scaling="none",
    capacity=("max_leaf_nodes", [2, 4, 16, 64]),
)
