"""The model families, by the names that YAML uses. To add one, see docs/extending.md.

A family's library does the fitting. The result is then copied into plain arrays, so that a
stored model holds no pickle, scores one row quickly, and outlives the library's own formats.
A family's cost only sizes the plan, so its constants need to be no better than rough.
"""

from assay.learning.families import (
    boosting,
    discriminant,
    forests,
    gaussian_process,
    histogram,
    kernel_ridge,
    linear,
    mlp,
    neighbours,
    pls,
    svm,
)
from assay.learning.families.family import Family
from assay.learning.families.tabm.family import TORCH

FAMILIES: dict[str, Family] = {
    "baseline": linear.BASELINE,
    "linear": linear.LINEAR,
    "kernel_ridge": kernel_ridge.KERNEL_RIDGE,
    "pls": pls.PLS,
    "discriminant": discriminant.DISCRIMINANT,
    "decision_tree": forests.DECISION_TREE,
    "random_forest": forests.RANDOM_FOREST,
    "extra_trees": forests.EXTRA_TREES,
    "hist_gradient_boosting": histogram.HIST_GRADIENT_BOOSTING,
    "lightgbm": boosting.LIGHTGBM,
    "svm": svm.SVM,
    "gaussian_process": gaussian_process.GAUSSIAN_PROCESS,
    "knn": neighbours.KNN,
    "mlp": mlp.MLP,
    "torch": TORCH,
}
