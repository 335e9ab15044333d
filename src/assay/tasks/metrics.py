"""Every metric, for weighted rows: equal weights give the figure, and random ones its spread."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

SMALLEST_PROBABILITY = 1e-7
LOWER_IS_BETTER = {"log_loss", "brier", "mae", "rmse", "fp", "fn", "escape_rate", "false_call_rate"}
LOWER_IS_BETTER |= {"cost", "review_share", "outgoing_defect_rate"}
# The others need rows of two classes, or a target that varies.
DEFINED_FOR_ONE_OUTCOME = {"log_loss", "brier", "accuracy", "rmse", "mae"}
NEED_A_DEFECT = {"recall", "escape_rate", "precision", "f1", "roc_auc", "average_precision"}
COUNTS = ("tp", "fp", "fn", "tn")
# Of the metrics that do not lie between 0 and 1.
BOUNDS = {
    **dict.fromkeys(
        ["log_loss", "brier", "mae", "rmse", "cost", "cost_with_unfamiliar"], (0, np.inf)
    ),
    "r2": (-np.inf, 1),
    "bias": (-np.inf, np.inf),
    "informedness": (-1, 1),
}

MAX_BOOTSTRAP_CUTS = 300

Draws = dict[str, np.ndarray]


@dataclass(frozen=True)
class Weights:
    """Weights for units of rows: one set of them in each row of `draws`."""

    unit: np.ndarray
    draws: np.ndarray
    # For how many parts each row stands, where the rows are an uneven sample.
    stands_for: np.ndarray

    @classmethod
    def equal(cls, stands_for: np.ndarray) -> "Weights":
        return cls(np.zeros(len(stands_for), int), np.ones((1, 1)), stands_for)

    def mean(self, values: np.ndarray) -> np.ndarray:
        units = self.draws.shape[1]
        total = self.draws @ np.bincount(self.unit, values * self.stands_for, units)
        return total / (self.draws @ np.bincount(self.unit, self.stands_for, units))

    def count(self, cell: np.ndarray, cells: int) -> np.ndarray:
        """For each draw, the weight of the rows in each cell."""
        if self.draws.shape[1] == 1:
            return self.draws * np.bincount(cell, self.stands_for, cells)
        shape = (cells, self.draws.shape[1])
        return (sparse.csr_array((self.stands_for, (cell, self.unit)), shape) @ self.draws.T).T


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)


def soft_log(probabilities: np.ndarray) -> np.ndarray:
    """Finite at 0. Unlike clipping, it keeps the order of scores far out in the tail."""
    return np.log(probabilities + SMALLEST_PROBABILITY)


def log_losses(y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    given = scores[np.arange(len(y)), y.astype(int)]
    return -np.log(np.clip(given, SMALLEST_PROBABILITY, 1))


def ranking(positive: np.ndarray, score: np.ndarray, weights: Weights) -> Draws:
    """ROC AUC and average precision, from the weight of good and bad rows at each rank."""
    cuts = np.unique(score[positive])
    if len(weights.draws) > 1:
        # Coarser ranks leave the spread as it is, and bound the cost on large tables.
        cuts = cuts[:: len(cuts) // MAX_BOOTSTRAP_CUTS + 1]
    # Odd ranks hold the rows tied with a cut, even ranks those between two cuts.
    rank = np.searchsorted(cuts, score, "left") + np.searchsorted(cuts, score, "right")
    ranks = 2 * len(cuts) + 1
    from_the_top = ranks - 1 - rank
    counts = weights.count(2 * from_the_top + positive, 2 * ranks)
    good, bad = counts[:, 0::2], counts[:, 1::2]
    good_above, bad_above = good.cumsum(axis=1), bad.cumsum(axis=1)
    pairs = good_above[:, -1] * bad_above[:, -1]
    # A tie counts as half a pair in the right order.
    in_order = (good * (bad_above - bad / 2)).sum(axis=1)
    precision = ratio(bad_above, bad_above + good_above)
    return {
        "roc_auc": np.where(pairs > 0, ratio(in_order, pairs), 0.5),
        "average_precision": ratio((bad * precision).sum(axis=1), bad_above[:, -1]),
    }


def from_counts(tp: np.ndarray, fp: np.ndarray, fn: np.ndarray) -> Draws:
    return {
        "precision": ratio(tp, tp + fp),
        "recall": ratio(tp, tp + fn),
        "f1": ratio(2 * tp, 2 * tp + fp + fn),
    }


def binary(y: np.ndarray, scores: np.ndarray, threshold: float, weights: Weights) -> Draws:
    positive, score = y == 1, scores[:, 1]
    flagged = score >= threshold
    tn, fp, fn, tp = weights.count(2 * positive + flagged, cells=4).T
    return {
        "accuracy": (tp + tn) / (tp + tn + fp + fn),
        **from_counts(tp, fp, fn),
        **ranking(positive, score, weights),
        "log_loss": weights.mean(log_losses(y, scores)),
        "brier": weights.mean((score - y) ** 2),
        "escape_rate": ratio(fn, tp + fn),
        "false_call_rate": ratio(fp, fp + tn),
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "tn": tn,
    }


def multiclass(y: np.ndarray, scores: np.ndarray, weights: Weights) -> Draws:
    """Macro averages are over the classes that are present or predicted, as in scikit-learn."""
    truth, predicted, classes = y.astype(int), scores.argmax(axis=1), scores.shape[1]
    # The wrong rows go to one more cell, which is then dropped.
    right = weights.count(np.where(truth == predicted, truth, classes), classes + 1)[:, :-1]
    present, called = weights.count(truth, classes), weights.count(predicted, classes)
    each = from_counts(tp=right, fp=called - right, fn=present - right)
    seen = (present + called) > 0
    ranks = [ranking(truth == label, scores[:, label], weights) for label in np.unique(truth)]
    return {
        "accuracy": right.sum(axis=1) / present.sum(axis=1),
        **{name: values.sum(axis=1) / seen.sum(axis=1) for name, values in each.items()},
        **{name: np.mean([rank[name] for rank in ranks], axis=0) for name in ranks[0]},
        "log_loss": weights.mean(log_losses(y, scores)),
        "brier": weights.mean(((scores - np.eye(classes)[truth]) ** 2).sum(axis=1)),
    }


def regression(y: np.ndarray, scores: np.ndarray, weights: Weights) -> Draws:
    errors, centred = y - scores[:, 0], y - y.mean()
    squared = weights.mean(errors**2)
    variance = weights.mean(centred**2) - weights.mean(centred) ** 2
    return {
        "rmse": np.sqrt(squared),
        "mae": weights.mean(np.abs(errors)),
        "r2": np.where(variance > 0, 1 - ratio(squared, variance), 0),
    }


def direction(metric: str) -> int:
    """Multiply by this, and more is better."""
    return -1 if metric in LOWER_IS_BETTER else 1


def correlation(targets: np.ndarray, scores: np.ndarray) -> float:
    """Pearson's, over all columns together."""
    ours, theirs = scores - scores.mean(axis=0), targets - targets.mean(axis=0)
    return float(np.vdot(ours, theirs) / max(np.linalg.norm(ours) * np.linalg.norm(theirs), 1e-300))
