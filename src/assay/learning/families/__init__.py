"""The model families, by the names that YAML uses.

A family's library does the fitting. The result is then copied into plain arrays, so that a
stored model holds no pickle, scores one row quickly, and outlives the library's own formats.
"""

from assay.learning.families import boosting, forests, kernels, linear, neighbours, networks, tabm
from assay.learning.families.family import Family

FAMILIES: dict[str, Family] = {
    "baseline": linear.BASELINE,
    "linear": linear.LINEAR,
    "discriminant": linear.DISCRIMINANT,
    "decision_tree": forests.DECISION_TREE,
    "random_forest": forests.RANDOM_FOREST,
    "extra_trees": forests.EXTRA_TREES,
    "hist_gradient_boosting": boosting.HIST_GRADIENT_BOOSTING,
    "lightgbm": boosting.LIGHTGBM,
    "svm": kernels.SVM,
    "gaussian_process": kernels.GAUSSIAN_PROCESS,
    "knn": neighbours.KNN,
    "mlp": networks.MLP,
    "torch": tabm.TORCH,
}
