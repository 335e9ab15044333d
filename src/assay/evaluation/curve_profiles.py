"""What good and bad curves look like, and which stretches of them the model's scores follow."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from assay.learning.encoding import Scaler
from assay.signals.curve_features import CurveFeature
from assay.signals.curves import Curves
from assay.storage import stored
from assay.tables.sampling import balanced_sample
from assay.tables.splitting.subsets import Subset
from assay.tasks.base import Task
from assay.tasks.regression import quartile_numbers

MAX_CHANNELS, MAX_CLASSES, MAX_PARTS, POINTS = 4, 4, 800, 200
BAND = (0.1, 0.5, 0.9)
MAX_STRETCHES = 3  # of a channel
MAX_STEPS, MIN_SHARE = 12, 0.03  # of the scores' variance, which a stretch must add
WIDEST = 0.25  # of the curve; a longer stretch points nowhere
# A feature that is harder to picture must tell more to be named.
OF_A_DIFFERENCE, OF_THE_SPECTRUM = 0.8, 0.5
USED_UP = 0.01  # of a feature's variance: what earlier ones leave of it is noise below that


@stored("CurveProfiles")
@dataclass(frozen=True)
class CurveProfiles:
    # channel, parts, position (a share of the length), low, median, high
    bands: pd.DataFrame = field(default_factory=pd.DataFrame)
    # channel, feature, start, end (gaps for a band of the spectrum), share
    stretches: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def channels(self) -> list[str]:
        return self.bands["channel"].unique().tolist() if len(self.bands) else []

    def stretches_of(self, channel: str) -> pd.DataFrame:
        return self.stretches[self.stretches["channel"] == channel]


def profile_curves(
    rows: Subset, scores: np.ndarray, curves: Curves, channels: list[str]
) -> CurveProfiles:
    """`scores` are the out-of-fold ones of `rows`, and `channels` the most important first."""
    task, y = rows.table.schema.task, rows.table.y
    has_curve = np.flatnonzero(curves.lengths[rows.table.rows.index] > 0)
    sample = has_curve[balanced_sample(task.class_numbers(y[has_curve]), MAX_PARTS)]
    rows, channels = rows.take(sample), channels[:MAX_CHANNELS]
    own = curves.take(rows.table.rows.index.to_numpy())
    bands = [
        _band(own, channel, members).assign(channel=channel, parts=name)
        for channel in channels
        for name, members in _sets_of_parts(
            task, rows.table.y, rows.table.schema.target.name
        ).items()
        if len(members)
    ]
    stretches = _stretches(rows, scores[sample])
    stretches = (
        stretches[stretches["channel"].isin(channels)].groupby("channel").head(MAX_STRETCHES)
    )
    return CurveProfiles(pd.concat(bands, ignore_index=True), stretches.reset_index(drop=True))


def _sets_of_parts(task: Task, y: np.ndarray, target: str) -> dict[str, np.ndarray]:
    if task.labels:
        commonest = pd.Series(y.astype(int)).value_counts().index[:MAX_CLASSES]
        return {task.labels[label]: np.flatnonzero(y == label) for label in sorted(commonest)}
    quarters = quartile_numbers(y)
    return {
        f"lowest quarter of {target}": np.flatnonzero(quarters == quarters.min()),
        f"highest quarter of {target}": np.flatnonzero(quarters == quarters.max()),
    }


def _band(curves: Curves, channel: str, members: np.ndarray) -> pd.DataFrame:
    positions = np.linspace(0, 1, min(POINTS, int(np.median(curves.lengths))))
    places = np.round(positions * (curves.lengths[members, None] - 1)).astype(int)
    readings = curves.readings[curves.channels.index(channel)][
        curves.starts[members, None] + places
    ]
    band = pd.DataFrame(readings).replace([np.inf, -np.inf], np.nan).quantile(BAND).T
    return band.set_axis(["low", "median", "high"], axis=1).assign(position=positions).dropna()


def _stretches(rows: Subset, scores: np.ndarray) -> pd.DataFrame:
    """Forward selection, in which the table's own columns compete with the curves."""
    schema = rows.table.schema
    assert schema.curves, "only curves have stretches"
    named = {each.name: each for each in (*schema.curves.overview_features, *schema.curves.details)}
    names = [column.name for column in schema.features] + schema.detail_names
    preference = np.array([_preference(named[name]) if name in named else 1 for name in names])
    x, left = _tamed(rows.table.features.wide), scores - scores.mean(axis=0)
    total = max(np.sum(left**2), 1e-300)
    shares: dict[CurveFeature, float] = {}
    for _ in range(MAX_STEPS):
        norms = np.einsum("ij,ij->j", x, x)
        added = np.sum((x.T @ left) ** 2, axis=1) / np.maximum(norms, USED_UP * len(x)) / total
        best = int(np.argmax(added * preference))
        if added[best] * preference[best] < MIN_SHARE:
            break
        direction = x[:, best] / np.sqrt(norms[best])
        x, left = (each - np.outer(direction, direction @ each) for each in (x, left))
        if feature := named.get(names[best]):
            # A second feature of one place adds to the first.
            feature = next((each for each in shares if _overlap(each, feature)), feature)
            shares[feature] = shares.get(feature, 0) + added[best]
    records = [
        (feature.channel, feature.name, *(feature.stretch or (np.nan, np.nan)), share)
        for feature, share in sorted(shares.items(), key=lambda pair: -pair[1])
    ]
    return pd.DataFrame(records, columns=["channel", "feature", "start", "end", "share"])


def _tamed(x: np.ndarray) -> np.ndarray:
    """With long tails drawn in. Ranks would hide the few parts that stand out."""
    x = np.where(np.isfinite(x), x, np.nan).astype(float)
    scaled, _ = Scaler.fit(x, "robust")(x)
    return scaled - scaled.mean(axis=0)


def _preference(feature: CurveFeature) -> float:
    if feature.stretch is None:
        return OF_THE_SPECTRUM
    width = feature.stretch.end - feature.stretch.start
    if not 0 < width <= WIDEST:
        return 0
    return 1 if feature.view == "value" else OF_A_DIFFERENCE


def _overlap(one: CurveFeature, other: CurveFeature) -> bool:
    if one.channel != other.channel or not (one.stretch and other.stretch):
        return False
    return one.stretch.start < other.stretch.end and other.stretch.start < one.stretch.end
