"""Rows that lie close together: retests of one part, and lots that share their sensors' values."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial import KDTree
from scipy.special import entr

from assay.tables.sampling import shuffled_sample, thinned
from assay.tables.splitting.units import linked

MAX_DIMENSIONS = 12  # a tree finds neighbours quickly in few, and close rows stay close in any
MAX_DEVIATIONS = 4

NEIGHBOURS, CONTRAST_RANK = 48, 12
# A row's twins end where the next neighbour is this many times as far, and where the rows just
# beyond lie this many times more sparsely.
MIN_JUMP, MIN_THINNING = 1.5, 30
# The search may return neighbours this much too far, which makes it many times quicker.
SLACK = 1.0
TWIN_SAMPLE, CHUNK_ROWS = 300, 50_000
MIN_TWIN_SHARE, PAIRED_DISTANCE = 0.1, 0.5

CLUSTER_SAMPLE = 1500
FEWEST_CLUSTERS, MIN_CLUSTER_ROWS = 6, 3
MIN_RISE, NEAR_THE_PEAK = 1.3, 0.85


def has_twins(values: np.ndarray) -> bool:
    points = _points(values)
    counts, _ = _twins_of(thinned(points, TWIN_SAMPLE), KDTree(points))
    return bool(np.mean(counts > 0) >= MIN_TWIN_SHARE)


def link_twins(values: np.ndarray) -> np.ndarray:
    points = _points(values)
    tree, first, second = KDTree(points), [], []
    for start in range(0, len(points), CHUNK_ROWS):
        counts, nearest = _twins_of(points[start : start + CHUNK_ROWS], tree)
        rows, ranks = np.nonzero(np.arange(nearest.shape[1]) <= counts[:, None])
        first.append(start + rows)
        second.append(nearest[rows, ranks])
    return linked(np.concatenate(first), np.concatenate(second), len(points))


def lie_in_pairs(values: np.ndarray, rows: np.ndarray) -> bool:
    """Whether many of these rows are far closer to each other than as many of the others are."""
    points = _points(values)
    rows = thinned(rows, CLUSTER_SAMPLE)
    others = np.delete(points, rows, axis=0)
    sides = points[rows], others[shuffled_sample(len(others), len(rows))]
    ours, theirs = (np.quantile(KDTree(side).query(side, 2)[0][:, 1], 0.25) for side in sides)
    return bool(ours < PAIRED_DISTANCE * theirs)


def count_clusters(values: np.ndarray) -> int:
    """By Calinski and Harabasz's index, which only falls for rows that form none. Then 0."""
    sample = _points(values[shuffled_sample(len(values), CLUSTER_SAMPLE)])
    # Each of Ward's merges adds half its squared height to the sum of squares within clusters.
    within = np.cumsum(ward(sample)[:, 2] ** 2 / 2)[::-1]
    counts = np.arange(2, len(sample) // MIN_CLUSTER_ROWS)
    if len(counts) <= FEWEST_CLUSTERS or not within[counts[-1]] > 0:
        return 0
    index = (within[0] / within[counts - 1] - 1) * (len(sample) - counts) / (counts - 1)
    # Beyond the true count the index may stay level, so the first near its peak is taken.
    best = int(counts[np.argmax(index >= NEAR_THE_PEAK * index.max())])
    rises = index.max() > MIN_RISE * index[: index.argmax() + 1].min()
    # Rows along one line or sheet are told apart ever better, and form no clusters either.
    return best if rises and FEWEST_CLUSTERS <= best <= 0.7 * len(counts) else 0


def find_clusters(values: np.ndarray, count: int) -> np.ndarray:
    points = _points(values)
    sample = points[shuffled_sample(len(points), CLUSTER_SAMPLE)]
    centres = pd.DataFrame(sample).groupby(fcluster(ward(sample), count, "maxclust")).mean()
    return KDTree(centres).query(points, workers=-1)[1]


def _points(values: np.ndarray) -> np.ndarray:
    table = pd.DataFrame(values).where(np.isfinite(values))
    low, centre, high = table.quantile([0.16, 0.5, 0.84]).to_numpy()
    spread = np.where(high > low, (high - low) / 2, np.inf)
    points = np.nan_to_num((table.to_numpy() - centre) / spread).clip(
        -MAX_DEVIATIONS, MAX_DEVIATIONS
    )
    if points.shape[1] <= MAX_DIMENSIONS:
        return points
    _, directions = np.linalg.eigh(points.T @ points)
    return points @ directions[:, -MAX_DIMENSIONS:]


def _dimensions(points: np.ndarray) -> float:
    """How many directions the points really fill."""
    variances = np.linalg.eigvalsh(np.atleast_2d(np.cov(points.T))).clip(min=1e-12)
    return float(np.exp(entr(variances / variances.sum()).sum()))


def _twins_of(points: np.ndarray, tree: KDTree) -> tuple[np.ndarray, np.ndarray]:
    """How many twins each point has, and its neighbours, of which the first is itself."""
    count = max(3, min(NEIGHBOURS, tree.n // 3))
    distances, nearest = tree.query(points, count, eps=SLACK, workers=-1)
    ranks = np.arange(1, count - 1)
    later = np.minimum(ranks + CONTRAST_RANK, count - 1)
    # The rows within a distance grow as that distance to the power of the dimensions.
    contrast = (MIN_THINNING * later / ranks) ** (1 / _dimensions(tree.data))
    own = distances[:, ranks]
    is_an_end = (distances[:, ranks + 1] > MIN_JUMP * own) & (distances[:, later] > contrast * own)
    last_end = len(ranks) - is_an_end[:, ::-1].argmax(axis=1)
    return np.where(is_an_end.any(axis=1), last_end, 0), nearest
