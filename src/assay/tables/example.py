"""Generated weld inspections, for a first run and for tests."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from assay.parameters.sections import DataGenerationSettings

TARGET = "inspection_result"
ROWS_IN_A_BATCH = 10
# Each measurement's mean and standard deviation.
MEASUREMENTS = {
    "voltage": (22, 1.8),
    "travel_speed": (5, 0.7),
    "temperature": (450, 35),
    "mean_pixel": (120, 20),
}
CATEGORIES = {
    "material": {"steel": 0.55, "alloy": 0.30, "aluminum": 0.15},
    "shift": {"day": 0.65, "night": 0.35},
    "operator_group": {"trainee": 0.15, "standard": 0.55, "experienced": 0.30},
}


def weld_inspections(
    settings: DataGenerationSettings, seed: int, more_damage: np.ndarray | float = 0
) -> pd.DataFrame:
    random, rows = np.random.default_rng(seed), settings.rows
    context = pd.DataFrame(
        {
            name: random.choice(list(shares), rows, p=list(shares.values()))
            for name, shares in CATEGORIES.items()
        }
    )
    batch = np.arange(rows) // ROWS_IN_A_BATCH
    if settings.recipe == "textbook":
        standard, fails = _textbook(settings, seed)
    else:
        standard, fails = _weld_line(settings, context, batch, more_damage, random)
    mean, spread = np.transpose(list(MEASUREMENTS.values()))
    return pd.DataFrame(standard * spread + mean, columns=list(MEASUREMENTS)).assign(
        **context,
        batch_id=pd.Series(batch).map("batch_{:03d}".format),
        inspection_date=pd.date_range("2026-01-01", periods=rows, freq="h", unit="s"),
        **{TARGET: np.where(fails, "fail", "pass")},
    )


def _textbook(settings: DataGenerationSettings, seed: int) -> tuple[np.ndarray, np.ndarray]:
    standard, fails = make_classification(
        n_samples=settings.rows,
        n_features=len(MEASUREMENTS),
        n_informative=3,
        n_redundant=0,
        n_clusters_per_class=2,
        weights=[1 - settings.failure_rate, settings.failure_rate],
        class_sep=1.2,
        random_state=seed,
    )
    return standard, fails == 1


def _weld_line(
    settings: DataGenerationSettings,
    context: pd.DataFrame,
    batch: np.ndarray,
    more_damage: np.ndarray | float,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Welds fail from too much or too little heat, and the camera sees part of the damage."""
    rows = len(batch)
    batch_effects = settings.batch_effect * random.normal(size=(batch[-1] + 1, 3))
    batch_voltage, batch_damage, batch_pixel = batch_effects[batch].T
    voltage = random.normal(size=rows) + batch_voltage
    speed = random.normal(size=rows)
    heat = 0.55 * voltage - 0.8 * speed
    drift = settings.drift * np.linspace(-0.5, 0.5, rows)
    temperature = 0.7 * heat + 0.7 * random.normal(size=rows) + drift
    burn_through = np.maximum(heat - np.where(context["material"] == "aluminum", 0.5, 1.2), 0)
    cold_lap = np.maximum(-0.6 * heat - 0.5 * temperature - 1, 0)
    damage = (
        4 * burn_through
        + 4 * cold_lap
        + 0.7 * (context["operator_group"] == "trainee").to_numpy()
        + 0.2 * (context["shift"] == "night").to_numpy()
        + batch_damage
        + 0.7 * random.normal(size=rows)
    )
    pixel = 0.3 - 0.35 * damage + 0.8 * random.normal(size=rows) + batch_pixel
    standard = np.column_stack([voltage, speed, temperature, pixel]).round(2)
    standard[random.random(standard.shape) < settings.missing] = np.nan
    damage = damage + more_damage  # inside the weld, where the camera cannot see it
    return standard, damage > np.quantile(damage, 1 - settings.failure_rate)
