"""Decision trees, random forests and extra trees."""

from functools import partial
from math import log2
from typing import Any

import numpy as np
from sklearn import ensemble, tree

from assay.learning.families.family import Family, FitData, FitResult, Hyperparameters, settings_of
from assay.learning.families.trees import TreeNodes, Trees
from assay.learning.shape import TableShape


def _fit(
    data: FitData, settings: Hyperparameters, *, classifier: type, regressor: type
) -> FitResult:
    estimator = data.task.pick(classifier=classifier, regressor=regressor)
    model = estimator(**{"random_state": data.seed} | settings)
    # A split reads one column, which is far quicker where its cells lie together.
    model.fit(np.asfortranarray(data.x), data.y, sample_weight=data.weights)
    grown = [member.tree_ for member in getattr(model, "estimators_", [model])]
    trees = [
        TreeNodes(
            left=each.children_left,
            right=each.children_right,
            feature=each.feature,
            threshold=each.threshold,
            gaps_go_left=each.missing_go_to_left,
            values=each.value[:, 0] / len(grown),
        )
        for each in grown
    ]
    original = getattr(model, data.task.pick(classifier="predict_proba", regressor="predict"))
    copy = Trees.join(trees, bias=np.zeros(1)).checked_against(original, data.x)
    return FitResult(copy, gives_logits=False)


def _cost(shape: TableShape, settings: Hyperparameters, *, seconds_per_split: float) -> float:
    share = settings.get("max_features", shape.task.pick(classifier="sqrt", regressor=1.0))
    columns_tried = share * shape.width if isinstance(share, float) else shape.width**0.5
    growing = shape.rows * log2(shape.rows + 1) * (columns_tried + 3) * seconds_per_split
    return settings.get("n_estimators", 1) * (6e-4 + growing)


def _family(
    *, classifier: type, regressor: type, seconds_per_split: float, **traits: Any
) -> Family:
    return Family(
        partial(_fit, classifier=classifier, regressor=regressor),
        partial(_cost, seconds_per_split=seconds_per_split),
        more_settings=settings_of(classifier, regressor),
        scaling="none",
        capacity=("min_samples_leaf", [64, 16, 4, 1]),
        **traits,
    )


_forest = partial(_family, complexity=5, kind="bagged", defaults={"n_estimators": 100})

DECISION_TREE = _family(
    classifier=tree.DecisionTreeClassifier,
    regressor=tree.DecisionTreeRegressor,
    seconds_per_split=2e-8,
    complexity=2,
)
RANDOM_FOREST = _forest(
    classifier=ensemble.RandomForestClassifier,
    regressor=ensemble.RandomForestRegressor,
    seconds_per_split=1.5e-8,
)
EXTRA_TREES = _forest(
    classifier=ensemble.ExtraTreesClassifier,
    regressor=ensemble.ExtraTreesRegressor,
    seconds_per_split=7e-9,
)
