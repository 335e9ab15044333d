"""A generated weld cell: the process table, a lab's results, and each weld's current curve."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from assay.parameters.sections import DataGenerationSettings
from assay.tables.example import TARGET, weld_inspections

KEY = "weld_id"
READINGS = (90, 130)  # of a weld, at least and at most
STEP_MS = 20
DIP_SHARE, SHORT_FILL_SHARE = 0.1, 0.08
UNTESTED_SHARE = 0.02


class WeldCell(NamedTuple):
    welds: pd.DataFrame
    lab: pd.DataFrame
    currents: pd.DataFrame


def weld_cell(settings: DataGenerationSettings, seed: int) -> WeldCell:
    """Two faults show only in the current: a dip in mid-weld, and a crater left unfilled."""
    random, rows = np.random.default_rng(seed + 1), settings.rows
    dip = random.uniform(0.3, 1, rows) * (random.random(rows) < DIP_SHARE)
    short_fill = random.uniform(0.3, 1, rows) * (random.random(rows) < SHORT_FILL_SHARE)
    welds = weld_inspections(settings, seed, more_damage=7 * dip + 6 * short_fill)
    welds.insert(0, KEY, [f"W{number:05}" for number in range(1, rows + 1)])

    fails = welds.pop(TARGET)
    strength = random.normal(430, 18, rows) - 90 * (fails == "fail")
    lab = pd.DataFrame({KEY: welds[KEY], TARGET: fails, "tensile_mpa": strength.round()})
    lab = lab.sample(frac=1 - UNTESTED_SHARE, random_state=seed)
    return WeldCell(welds, lab, _currents(welds[KEY], dip, short_fill, random))


def _currents(
    keys: pd.Series, dip: np.ndarray, short_fill: np.ndarray, random: np.random.Generator
) -> pd.DataFrame:
    lengths = random.integers(*READINGS, len(keys), endpoint=True)
    weld = np.repeat(np.arange(len(keys)), lengths)
    step = np.arange(len(weld)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    along = step / (lengths[weld] - 1)
    level, dip_at = random.normal(180, 9, len(keys)), random.uniform(0.38, 0.5, len(keys))
    # The arc strikes, holds, and steps down to fill the crater.
    shape = np.interp(along, [0, 0.08, 0.82, 0.88, 1], [0.2, 1, 1, 0.6, 0.55])
    shape -= 0.18 * dip[weld] * np.exp(-(((along - dip_at[weld]) / 0.04) ** 2))
    shape -= 0.16 * short_fill[weld] * (along > 0.88)
    current = level[weld] * shape + random.normal(0, 5, len(weld))
    return pd.DataFrame(
        {KEY: keys.to_numpy()[weld], "time_ms": STEP_MS * step, "current": current.round(1)}
    )
