"""Generated plants whose true defect rate is known for any window of their settings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr

SETTINGS = {"heat": (200, 15), "speed": (5, 0.8), "force": (40, 6)}
WITH_A_GAIN = ("curved", "interacting", "correlated", "confounded", "faint", "dated")
WITHOUT_A_GAIN = ("idle", "bystander", "shadow", "lots", "season")
FOLLOWING = {"confounded": 0.7, "bystander": 0.7, "shadow": 0.95}  # as correlations
ROWS_IN_A_LOT, TRUTH_ROWS = 25, 20_000

Ranges = dict[str, list[float]]


@dataclass(frozen=True)
class Plant:
    """Its damage is a function of three settings and three conditions, plus normal noise.

    The settings of "correlated" move together, and those of "faint" matter little. One setting of
    "confounded", "bystander" and "shadow" follows a condition that matters, and those of "lots"
    stay the same within lots that differ. "dated" and "season" have a date, and in "season" one
    setting moves when an unrecorded cause does.
    """

    kind: str
    seed: int

    @cached_property
    def _physics(self) -> dict[str, np.ndarray]:
        random = np.random.default_rng([self.seed, 0])
        return {
            "best": random.uniform(-1, 1, 3) * (0.5 if self.kind == "correlated" else 1),
            "weights": random.uniform(0.25, 0.7, 3),
            "rate": random.uniform(0.08, 0.25),
            "noise": random.uniform(0.5, 0.9),
        }

    def _standard(self, rows: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        settings, conditions = random.normal(size=(2, rows, 3))
        if self.kind == "correlated":
            settings[:, 1] = 0.8 * settings[:, 0] + 0.6 * settings[:, 1]
        if follows := FOLLOWING.get(self.kind):
            settings[:, 0] = follows * conditions[:, 0] + (1 - follows**2) ** 0.5 * settings[:, 0]
        return settings, conditions

    def _damage(self, settings: np.ndarray, conditions: np.ndarray) -> np.ndarray:
        damage = 0.7 * conditions[:, 0] + 0.4 * np.abs(conditions[:, 1])
        if self.kind in WITHOUT_A_GAIN:
            return damage
        off, weights = settings - self._physics["best"], self._physics["weights"]
        if self.kind == "interacting":
            together = off[:, 0] * off[:, 1] + 0.5 * off[:, 2] * conditions[:, 1]
            return damage + 0.8 * together + 0.2 * (off**2).sum(axis=1)
        curved = off[:, :2] ** 2 @ weights[:2] + weights[2] * np.tanh(off[:, 2])
        return damage + curved * (0.25 if self.kind == "faint" else 1)

    @cached_property
    def limit(self) -> float:
        random = np.random.default_rng([self.seed, 1])
        damage = self._damage(*self._standard(TRUTH_ROWS, random))
        damage += self._physics["noise"] * random.normal(size=TRUTH_ROWS)
        return round(float(np.quantile(damage, 1 - self._physics["rate"])), 3)

    def draw(self, rows: int, *, measured: bool) -> pd.DataFrame:
        """`result` is the damage, or whether it exceeds the limit."""
        random = np.random.default_rng([self.seed, 2])
        settings, conditions = self._standard(rows, random)
        noise, labels = random.normal(size=rows), {}
        if self.kind == "lots":
            lot = np.arange(rows) // ROWS_IN_A_LOT
            settings, noise = settings[lot], 0.8 * noise + 0.6 * random.normal(size=rows)[lot]
            labels["lot"] = [f"L{number}" for number in lot]
        if self.kind in ("dated", "season"):
            labels["made"] = pd.date_range("2026-01-01", periods=rows, freq="h").astype(str)
        if self.kind == "season":
            is_later = np.arange(rows) > random.uniform(0.3, 0.6) * rows
            settings[:, 0] = 0.3 * settings[:, 0] + np.where(is_later, 1, -1)
            noise += np.where(is_later, -0.5, 0.5)
        damage = self._damage(settings, conditions) + self._physics["noise"] * noise
        mean, spread = np.transpose(list(SETTINGS.values()))
        table = pd.DataFrame(settings * spread + mean, columns=list(SETTINGS))
        table[["moisture", "hardness", "ambient"]] = conditions
        result = damage if measured else np.where(damage > self.limit, "fail", "pass")
        return table.assign(**labels, result=result).round(4)

    def rate(self, ranges: Ranges | None = None, rows: int = TRUTH_ROWS) -> float:
        """With the settings spread evenly over the ranges, or else as they are today."""
        random = np.random.default_rng([self.seed, 3])
        settings, conditions = self._standard(rows, random)
        for index, (name, (mean, spread)) in enumerate(SETTINGS.items() if ranges else []):
            settings[:, index] = (random.uniform(*ranges[name], rows) - mean) / spread
        excess = self._damage(settings, conditions) - self.limit
        return float(ndtr(excess / self._physics["noise"]).mean())
