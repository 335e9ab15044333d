"""Generated plants whose tables flatter a careless split, and honest ones that look like them.

A kind is a function that fills in a `Plant`. The plant's history and its later production are
drawn in one piece and then cut, so that lots, parts and drifts behave in production as they would.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

SIZES = (300, 600, 1200, 2500)
SENSORS = ("temp", "Druck", "vitesse", "x1", "流量", "torque_Nm", "gap", "rpm", "ph", "vib", "amp")
LOT_NAMES = ("lote", "Auftrag", "coulée", "ロット", "c17", "ref", "WO", "partia", "lot", "heat")


@dataclass(frozen=True)
class Drawn:
    history: pd.DataFrame
    production: pd.DataFrame


class Plant:
    def __init__(self, seed: int, life: float = 1.0) -> None:
        """Production runs for `life` times as long as the history."""
        self.random = np.random.default_rng(seed)
        self.known = int(self.random.choice(SIZES))
        self.rows = self.known + int(life * self.known)
        self.is_binary = bool(self.random.integers(2))
        self.fault_rate = self.random.uniform(0.1, 0.35)
        names = self.random.permutation(SENSORS)[: self.random.integers(3, 9)]
        self.sensors = {str(name): self.noise() for name in names}
        self.columns: dict[str, np.ndarray] = {}
        self.quality = self.random.uniform(0.3, 0.6) * self.noise()
        self.is_shuffled = False
        self.afterwards: list[Callable[[pd.DataFrame, pd.DataFrame], None]] = []

    def noise(self) -> np.ndarray:
        return self.random.normal(size=self.rows)

    def pick(self, options: tuple) -> str:
        return options[self.random.integers(len(options))]

    def lots(self, fewest: int = 20, most: int = 80) -> np.ndarray:
        """Lots of uneven size, in turn. Production starts with a new one."""
        count = min(int(self.random.integers(fewest, most + 1)), self.known // 4)
        starts = self.random.random(self.rows) < 0.3 * count / self.known
        starts[:: int(self.known / count / 0.7)] = starts[self.known] = True
        return np.cumsum(starts) - 1

    def each(self, groups: np.ndarray) -> np.ndarray:
        """A random effect for each group."""
        return self.random.normal(size=groups.max() + 1)[groups]

    def drift(self, memory: float = 1.0) -> np.ndarray:
        walk = lfilter([1], [1, -memory], self.noise())
        return walk / walk[: self.known].std()

    def show_in_sensors(self, effect: Callable[[], np.ndarray], share: float = 0.97) -> None:
        for name, values in self.sensors.items():
            self.sensors[name] = np.sqrt(share) * effect() + np.sqrt(1 - share) * values

    def add_physics(self, strength: float = 1.0) -> None:
        first, second, *_ = self.sensors.values()
        self.quality = self.quality + strength * (0.9 * first + 0.6 * np.tanh(2 * second))

    def days(self, per_day: float = 12) -> pd.Series:
        hours = np.arange(self.rows) * 24 / per_day
        return pd.Series(pd.Timestamp("2025-01-13 06:00") + pd.to_timedelta(hours, "h")).dt.round(
            "s"
        )

    def draw(self) -> Drawn:
        sensors = {name: (50 + 5 * values).round(3) for name, values in self.sensors.items()}
        table = pd.DataFrame(sensors | self.columns)
        limit = np.quantile(self.quality[: self.known], 1 - self.fault_rate)
        verdicts = np.where(self.quality > limit, "fail", "pass")
        table["result"] = verdicts if self.is_binary else (10 + self.quality).round(4)
        history, production = table[: self.known].copy(), table[self.known :].copy()
        for change in self.afterwards:
            change(history, production)
        if self.is_shuffled:
            history = history.sample(frac=1, random_state=self.random)
        return Drawn(history.reset_index(drop=True), production.reset_index(drop=True))


def codes(prefix: str, numbers: np.ndarray, digits: int = 4) -> np.ndarray:
    return np.array([f"{prefix}{number:0{digits}}" for number in numbers])
