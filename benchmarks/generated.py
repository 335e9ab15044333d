"""Generated processes, from which any number of rows can be drawn."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

KINDS = ("plain", "batches", "time")
ROWS_IN_A_BATCH = 20


@dataclass(frozen=True)
class Process:
    """A stable process. The seed fixes its physics, and `kind` how its rows hang together."""

    seed: int
    kind: str = "plain"
    columns: int = 6

    def draw(self, rows: int, sample: int = 0, classes: int = 2) -> pd.DataFrame:
        """`result` is pass or fail, one of more classes, or with 0 classes a measurement."""
        physics, random = (
            np.random.default_rng(self.seed),
            np.random.default_rng([self.seed, sample, 1]),
        )
        x, noise = random.normal(size=(rows, self.columns)), random.normal(size=rows)
        structure: dict[str, object] = {}
        if self.kind == "batches":
            batch = np.arange(rows) // ROWS_IN_A_BATCH
            shared = random.normal(size=(batch[-1] + 1, self.columns + 1))[batch]
            structure["batch"] = [f"B{sample}-{number}" for number in batch]
        elif self.kind == "time":
            shared = lfilter([0.6], [1, -0.8], random.normal(size=(rows, self.columns + 1)), axis=0)
            structure["made"] = pd.date_range(
                f"{2020 + sample % 50}-01-01", periods=rows, freq="10min"
            )
        if structure:
            x, noise = 0.87 * x + 0.5 * shared[:, 1:], 0.8 * noise + 0.6 * shared[:, 0]
        weights = physics.normal(size=self.columns) / np.arange(1, self.columns + 1) ** 0.5
        line = random.integers(3, size=rows)
        signal = (
            x @ weights / np.linalg.norm(weights)
            + 0.5 * x[:, 0] * x[:, 1]
            + 0.4 * np.sin(2 * x[:, 2])
        )
        value = signal + 0.3 * (line == 0) + physics.uniform(0.3, 0.6) * noise
        result: np.ndarray = value
        if classes == 2:
            result = np.where(value > physics.uniform(1.2, 1.6), "fail", "pass")
        elif classes:
            edges = np.linspace(-1.5, 1.5, classes - 1)
            result = np.char.add("grade_", np.searchsorted(edges, value).astype(str))
        table = pd.DataFrame(x.round(4)).add_prefix("sensor_")
        return table.assign(line=np.array(["A", "B", "C"])[line], **structure, result=result)
