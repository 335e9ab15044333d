"""Statistics over equal segments of a curve, of its differences, or of its spectrum."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from assay.storage import stored

View = Literal["value", "slope", "bend", "spectrum"]
Anchor = Literal["share", "start", "end"]

QUANTILES = {
    "minimum": 0,
    "2nd percentile": 0.02,
    "10th percentile": 0.1,
    "lower quartile": 0.25,
    "40th percentile": 0.4,
    "median": 0.5,
    "60th percentile": 0.6,
    "upper quartile": 0.75,
    "90th percentile": 0.9,
    "98th percentile": 0.98,
    "maximum": 1,
}
MOMENTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mean": lambda pieces: pieces.mean(axis=2),
    "spread": lambda pieces: pieces.std(axis=2),
    "share above zero": lambda pieces: (pieces > 0).mean(axis=2),
}
TAPER = 0.1  # of the length, at each end
FRACTIONS = {2: "half", 4: "quarter", 8: "eighth", 16: "sixteenth"}
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh")


class Stretch(NamedTuple):
    """Where a segment lies on a curve of the usual length, as shares of that length."""

    start: float
    end: float


@stored("Segments")
@dataclass(frozen=True)
class Segments:
    """One way to cut a curve. It gives a feature for each segment and statistic, in that order."""

    count: int
    statistics: list[str]
    view: View = "value"
    scale: int = 1  # the readings that a difference spans
    anchor: Anchor = "share"
    readings: int = 0  # that are cut up, where the anchor is the start or the end

    @property
    def width(self) -> int:
        return self.count * len(self.statistics)

    def words(self, feature: int) -> str:
        """Such as "last eighth, maximum"."""
        segment, statistic = divmod(feature, len(self.statistics))
        of = "" if self.view == "value" else f" of the {self.view}"
        over = f" over {self.scale} readings" if self.scale > 1 else ""
        return f"{self._place(segment)}, {self.statistics[statistic]}{of}{over}"

    def _place(self, segment: int) -> str:
        start, end = segment / self.count, (segment + 1) / self.count
        if self.view == "spectrum":
            return f"{start**2 / 2:.2g} to {end**2 / 2:.2g} cycles a reading"
        size = self.readings // self.count
        if self.anchor == "start":
            return f"readings {segment * size + 1} to {(segment + 1) * size}"
        if self.anchor == "end":
            later = self.readings - (segment + 1) * size
            return (
                f"the {size} readings before the last {later}" if later else f"last {size} readings"
            )
        if self.count == 1:
            return "whole curve"
        if self.count in FRACTIONS and (end == 1 or segment < len(ORDINALS)):
            return f"{'last' if end == 1 else ORDINALS[segment]} {FRACTIONS[self.count]}"
        return f"{100 * start:.3g}% to {100 * end:.3g}% of the length"

    def stretch(self, feature: int, usual_length: int) -> Stretch | None:
        """None for a band of the spectrum, which has no place."""
        if self.view == "spectrum":
            return None
        segment = feature // len(self.statistics)
        covered = self.readings / usual_length if self.readings else 1
        first = 1 - covered if self.anchor == "end" else 0
        ends = first + covered * np.array([segment, segment + 1]) / self.count
        return Stretch(*ends.clip(0, 1).tolist())


class CurveBatch:
    """One channel of some curves, padded to a width that every count of segments divides."""

    def __init__(self, values: np.ndarray, lengths: np.ndarray) -> None:
        self.values, self.lengths = values, lengths[:, None]
        self._differenced = {(0, 1): values}
        self._aligned: dict[tuple[View, int, Anchor, int], np.ndarray] = {}

    def measure(self, segments: Segments) -> np.ndarray:
        key = (segments.view, segments.scale, segments.anchor, segments.readings)
        if key not in self._aligned:
            self._aligned[key] = self._align(*key).astype(np.float32, order="C")
        pieces = self._aligned[key].reshape(len(self.values), segments.count, -1)
        if QUANTILES.keys() & segments.statistics:
            pieces = np.sort(pieces, axis=2)
        last = pieces.shape[2] - 1
        columns = [
            MOMENTS[name](pieces) if name in MOMENTS else pieces[..., round(QUANTILES[name] * last)]
            for name in segments.statistics
        ]
        return np.stack(columns, axis=2).reshape(len(pieces), -1)

    def _align(self, view: View, scale: int, anchor: Anchor, readings: int) -> np.ndarray:
        """Readings are repeated, never interpolated, so that noise and peaks keep their size."""
        width = self.values.shape[1]
        shares = (np.arange(width) + 0.5) / width
        if view == "spectrum":
            # The bands are narrower at low frequencies, where most machines have their signal.
            return self._spectrum[:, (shares**2 * width / 2).astype(int) + 1]
        places = {
            "share": (shares * self.lengths).astype(int),
            "start": np.arange(readings),
            "end": self.lengths - readings + np.arange(readings),
        }[anchor]
        # A difference needs readings on both sides of its place.
        order = ("value", "slope", "bend").index(view)
        places = np.minimum(places - order * scale // 2, self.lengths - 1 - order * scale)
        values = self._differences(order, scale)
        # One flat index is several times quicker than one for each axis.
        return values.take(places.clip(0) + values.shape[1] * np.arange(len(values))[:, None])

    def _differences(self, order: int, scale: int) -> np.ndarray:
        if (order, scale) not in self._differenced:
            if order:
                lower = self._differences(order - 1, scale)
                values = (lower[:, scale:] - lower[:, :-scale]) / scale
            else:
                values = uniform_filter1d(self.values, scale, mode="nearest")
            self._differenced[order, scale] = values
        return self._differenced[order, scale]

    @cached_property
    def _spectrum(self) -> np.ndarray:
        """The root of the amplitude under a Tukey window, so that no peak outweighs the rest."""
        shares = (np.arange(self.values.shape[1]) + 0.5) / self.lengths
        from_an_end = np.minimum(shares, 1 - shares).clip(0, TAPER)
        window = np.sin(np.pi / 2 * from_an_end / TAPER) ** 2
        total = window.sum(axis=1, keepdims=True)
        centred = self.values - (window * self.values).sum(axis=1, keepdims=True) / total
        return np.sqrt(np.abs(np.fft.rfft(window * centred)) / np.sqrt(total))
