"""Which features the curves give. Nothing here is fitted: the plan follows from their shape."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from assay.compute.threads import on_all_cores
from assay.signals.curves import Curves
from assay.signals.segments import QUANTILES, Anchor, CurveBatch, Segments, Stretch, View
from assay.storage import stored

LENGTH = "curve length"
MAX_DETAILS, MIN_DETAILS, MAX_CELLS = 3000, 600, 20_000_000
MAX_TRACE, TRACE_SHARE = 256, 0.2  # points of a channel, and their most of all details
MIN_WIDTH = 16
BATCH_READINGS = 2**16  # few enough to stay in the processor's cache
EVEN_LENGTHS = 0.02  # lengths that differ by less than this share need only one alignment
SPECTRUM_RANKS = {8: 1.2, 16: 2.5, 32: 1.9, 64: 2.9, 128: 3.9}
SCALES = (1, 2, 4, 8, 16, 32, 64)

EXTREMES = ["mean", "spread", "minimum", "maximum"]
QUARTILES = [*EXTREMES, "lower quartile", "median", "upper quartile"]
DISTRIBUTION = ["mean", "spread", *QUANTILES]
# These stand beside the table's own columns in every check, so they are few.
OVERVIEW = [
    Segments(1, EXTREMES),
    Segments(1, ["spread", "minimum", "maximum"], view="slope"),
    Segments(8, ["mean"]),
]


class CurveFeature(NamedTuple):
    channel: str
    name: str
    view: View
    stretch: Stretch | None


@stored("CurveFeatures")
@dataclass(frozen=True)
class CurveFeatures:
    """The overview of each channel, and its details. The first cut is the curve's own trace."""

    channels: list[str]
    usual_length: int
    overview: list[Segments]
    cuts: list[Segments]
    kept: list[str] = field(default_factory=list)  # the channels that the user has vouched for

    @classmethod
    def plan(cls, channels: list[str], lengths: np.ndarray) -> Self:
        lengths = lengths[lengths > 0]
        short, usual, long = np.quantile(lengths, [0.05, 0.5, 0.95], method="nearest").tolist()
        most = np.clip(MAX_CELLS // len(lengths), MIN_DETAILS, MAX_DETAILS) // len(channels)
        points = min(_power_of_two(usual), MAX_TRACE, _power_of_two(TRACE_SHARE * most / 2))
        cuts = [Segments(points, ["mean"])]
        for cut in _coarse_to_fine(usual, is_even=long - short <= EVEN_LENGTHS * usual):
            if sum(each.width for each in cuts) + cut.width <= most:
                cuts.append(cut)
        return cls(channels, usual, OVERVIEW, cuts)

    @cached_property
    def overview_features(self) -> list[CurveFeature]:
        return list(self._features(self.overview))

    @property
    def channel_of(self) -> dict[str, str]:
        """For each feature of the overview but the length."""
        return {feature.name: feature.channel for feature in self.overview_features}

    @property
    def outline(self) -> list[str]:
        """The features of the overview that follow the curve's shape: its segments' means."""
        return [each.name for each in self.overview_features if each.stretch != (0, 1)]

    @property
    def overview_names(self) -> list[str]:
        return [LENGTH, *(feature.name for feature in self.overview_features)]

    @cached_property
    def details(self) -> list[CurveFeature]:
        return list(self._features(self.cuts))

    @property
    def is_trace(self) -> np.ndarray:
        """For each detail."""
        of_a_channel = np.arange(sum(cut.width for cut in self.cuts)) < self.cuts[0].width
        return np.tile(of_a_channel, len(self.channels))

    def _features(self, cuts: list[Segments]) -> Iterator[CurveFeature]:
        for channel in self.channels:
            for cut in cuts:
                for index in range(cut.width):
                    stretch = cut.stretch(index, self.usual_length)
                    yield CurveFeature(channel, f"{channel}, {cut.words(index)}", cut.view, stretch)

    def __call__(self, curves: Curves) -> tuple[np.ndarray, np.ndarray]:
        """The overview, and the details. A part without a curve has gaps in all."""
        cuts, parts = [*self.overview, *self.cuts], len(curves.lengths)
        shape = (parts, len(self.channels), sum(cut.width for cut in cuts))
        values = np.full(shape, np.nan, np.float32)

        def measure(_: None, batch: tuple[np.ndarray, int]) -> None:
            indices, width = batch
            for number, channel in enumerate(self.channels):
                padded = curves.padded(curves.channels.index(channel), indices, width)
                channel_batch = CurveBatch(padded, curves.lengths[indices])
                measured = np.hstack([channel_batch.measure(cut) for cut in cuts])
                is_read = ~np.isnan(padded[:, 0])
                values[indices[is_read], number] = measured[is_read]

        on_all_cores(measure, None, self._batches(curves.lengths))
        overview, details = (
            block.reshape(parts, block.shape[1] * block.shape[2])
            for block in np.split(values, [sum(cut.width for cut in self.overview)], axis=2)
        )
        lengths = np.where(curves.lengths > 0, curves.lengths, np.nan)
        return np.column_stack([lengths, overview]), details

    def _batches(self, lengths: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
        """A curve's width follows from its own length, so that no other part changes its values."""
        least = max(MIN_WIDTH, *(max(cut.count, 4 * cut.scale) for cut in self.cuts))
        # Few widths make large batches, and these waste at most a quarter.
        steps = np.maximum(least, 2 ** np.log2(np.maximum(lengths, 4) / 4).astype(int))
        widths = np.ceil(np.maximum(lengths, 1) / steps).astype(int) * steps
        for width in np.unique(widths).tolist():
            indices = np.flatnonzero((widths == width) & (lengths > 0))
            size = max(1, BATCH_READINGS // width)
            for start in range(0, len(indices), size):
                yield indices[start : start + size], width


def _power_of_two(at_least: float) -> int:
    return int(2 ** np.ceil(np.log2(max(at_least, 1))))


def _coarse_to_fine(length: int, *, is_even: bool) -> list[Segments]:
    """All cuts that curves of this length have the readings for."""
    scales = [scale for scale in SCALES if scale == 1 or 8 * scale <= length]
    views: list[tuple[View, int]] = [("value", 1)]
    views += [(view, scale) for scale in scales for view in ("slope", "bend")]
    anchors: dict[Anchor, int] = {"share": 0}
    if not is_even:
        anchors |= {"start": _power_of_two(0.75 * length), "end": _power_of_two(0.375 * length)}

    ranked = []
    for depth, count in enumerate((1, 2, 4, 8, 16, 32, 64)):
        for view, scale in views:
            for anchor, readings in anchors.items():
                size = (readings or length) / count
                if size < max(1.5, scale) or (anchor != "share" and count < 4):
                    continue
                statistics = DISTRIBUTION if count <= 2 else QUARTILES if count <= 8 else EXTREMES
                if size < 12:
                    statistics = EXTREMES if size >= 3 else ["mean"]
                if view != "value" and count <= 4 and size >= 12:
                    statistics = [*statistics, "share above zero"]
                rank = (
                    depth + (view != "value") + (view == "bend") * 0.5 + (anchor != "share") * 0.7
                )
                rank += 0 if scale == 1 else 0.6 if scale in (4, 16, 64) else 1.6
                ranked.append((rank, Segments(count, statistics, view, scale, anchor, readings)))
    for count, rank in SPECTRUM_RANKS.items():
        if count <= length / 2:
            ranked.append((rank, Segments(count, ["mean", "maximum"], "spectrum")))
    return [cut for _, cut in sorted(ranked, key=lambda pair: pair[0])]
