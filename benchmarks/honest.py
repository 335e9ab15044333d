"""Kinds of table that look like the flattering ones, and hold a signal that lasts."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.plants import Plant, codes


def equipment(
    plant: Plant, name: str, count: int, in_turn: bool = False, dated: bool = False
) -> None:
    """The equipment is all that there is to learn, so taking it for lots loses the model."""
    which = (
        np.arange(plant.rows) % count if in_turn else plant.random.integers(count, size=plant.rows)
    )
    plant.quality += plant.each(which)
    plant.columns[name] = (
        codes(name[0].upper(), which, 2) if plant.random.integers(2) else which + 1
    )
    if dated:
        plant.columns["made"] = plant.days().to_numpy()


def quantity(plant: Plant, name: str, values: Callable[[Plant], np.ndarray]) -> None:
    column = plant.columns[name] = values(plant)
    plant.quality += (column - column.mean()) / column.std()


def between(low: int, high: int) -> Callable[[Plant], np.ndarray]:
    return lambda plant: plant.random.integers(low, high, plant.rows)


def position_in_lot(plant: Plant) -> None:
    quantity(plant, "position_in_lot", lambda plant: np.arange(plant.rows) % 25 + 1)


def trades(plant: Plant) -> None:
    which = plant.random.integers(4, size=plant.rows)
    plant.columns["job"] = np.array(["welder", "fitter", "painter", "driver"])[which]
    plant.quality += np.array([-1, -0.3, 0.4, 1.2])[which]


def factorial(plant: Plant) -> None:
    """In standard order, with replicates."""
    place = np.arange(plant.rows) % plant.known * 36 // plant.known
    factors = {"feed": place // 12, "speed": place // 4 % 3, "depth": place % 4}
    plant.columns |= {name: 10 + 2.5 * level for name, level in factors.items()}
    plant.quality += factors["feed"] + (factors["speed"] - 1) ** 2 - 0.4 * factors["depth"]


def hypercube(plant: Plant) -> None:
    for name in ("a", "b", "c"):
        halves = [plant.random.permutation(plant.known) / plant.known for _ in range(2)]
        plant.columns[name] = np.concatenate(halves)
    plant.quality += np.sin(7 * plant.columns["a"]) + 2 * plant.columns["b"]


def uniform_setting(plant: Plant) -> None:
    plant.columns["cure_time"] = plant.random.uniform(0, 600, plant.rows).round(2)
    plant.quality += 1.5 * np.sin(plant.columns["cure_time"] / 60)


def sorted_by(plant: Plant, column: str) -> None:
    plant.add_physics()
    plant.columns["Anlage"] = codes("M", which := plant.random.integers(4, size=plant.rows), 1)
    plant.quality += 0.7 * plant.each(which)
    key = next(iter(plant.sensors)) if column == "sensor" else column

    def sort(history: pd.DataFrame, production: pd.DataFrame) -> None:
        ordered = history.sort_values(key, kind="stable", ignore_index=True)
        history[ordered.columns] = ordered

    plant.afterwards.append(sort)


def fleet_ages(plant: Plant) -> None:
    life = plant.known // 20
    plant.columns["engine"] = codes("E", np.arange(plant.rows) // life)
    quantity(plant, "cycle", lambda plant: np.arange(plant.rows) % life + 1)


def one_engines_age(plant: Plant) -> None:
    plant.is_binary = False
    plant.add_physics()
    plant.columns["age_hours"] = np.cumsum(plant.random.uniform(0.5, 1.5, plant.rows)).round(2)
    plant.quality += 4 * np.arange(plant.rows) / plant.known


def harmless_lots(plant: Plant, effect: float, sizes: tuple[int, int] = (20, 80)) -> None:
    lots = plant.lots(*sizes)
    plant.add_physics()
    plant.quality += effect * plant.each(lots)
    plant.columns["partia"] = codes("P", lots)


def real_certificate(plant: Plant) -> None:
    lots = plant.lots(60, 120)
    quantity(plant, "carbon", lambda plant: (0.2 + 0.02 * plant.each(lots)).round(4))
    plant.add_physics(0.5)


def harmless_clock(plant: Plant) -> None:
    plant.add_physics()
    plant.columns["t"] = plant.days().dt.as_unit("s").astype("int64").to_numpy()


def drifting_sensors(plant: Plant) -> None:
    plant.show_in_sensors(lambda: plant.drift(0.9), 0.5)
    plant.add_physics()


def products(plant: Plant) -> None:
    which = plant.random.integers(12, size=plant.rows)
    plant.show_in_sensors(lambda: plant.each(which), 0.99)
    plant.columns["product"] = codes("T", which, 2)
    plant.quality += plant.each(which)


def campaigns(plant: Plant) -> None:
    turn = np.arange(plant.rows) * 60 // plant.known
    which = np.concatenate([plant.random.permutation(12) for _ in range(10)])[turn]
    plant.quality += plant.each(which)
    plant.columns["Rezept"] = codes("R-1", which, 2)


def product_sizes(plant: Plant) -> None:
    plant.is_binary = False
    plant.columns["nominal"] = plant.random.choice([20, 50, 120, 250, 500], plant.rows)
    plant.quality += plant.columns["nominal"]


def strong_sensor(plant: Plant, whole: bool) -> None:
    plant.is_binary = True
    reading = plant.quality / plant.quality.std() + 0.35 * plant.noise()
    plant.columns["pores"] = (6 + 2 * reading).clip(0).round(0 if whole else 3)


def sparse_sensor(plant: Plant) -> None:
    plant.add_physics()
    plant.columns["audit_gauge"] = np.where(
        plant.random.random(plant.rows) < 0.1, plant.noise(), np.nan
    )
    plant.columns["stops"] = np.where(plant.random.random(plant.rows) < 0.85, 0, plant.noise() ** 2)


def a_few_codes(plant: Plant) -> None:
    plant.add_physics()

    def write(*tables: pd.DataFrame) -> None:
        for table in tables:
            table.loc[plant.random.random(len(table)) < 0.02, next(iter(plant.sensors))] = -999

    plant.afterwards.append(write)


HONEST: dict[str, Callable[[Plant], None]] = {
    "six machines": partial(equipment, name="Anlage", count=6),
    "32 cavities in turn": partial(equipment, name="Nest_Nr", count=32, in_turn=True),
    "32 cavities by name": partial(equipment, name="cavity_id", count=32),
    "24 suppliers over time": partial(equipment, name="fournisseur", count=24, dated=True),
    "parts_per_batch": partial(quantity, name="parts_per_batch", values=between(20, 90)),
    "bore_ID": partial(quantity, name="bore_ID", values=between(40, 80)),
    "position_in_lot": position_in_lot,
    "a job of four trades": trades,
    "a factorial design": factorial,
    "a Latin hypercube": hypercube,
    "a uniform setting": uniform_setting,
    "sorted by machine": partial(sorted_by, column="Anlage"),
    "sorted by a sensor": partial(sorted_by, column="sensor"),
    "sorted by the result": partial(sorted_by, column="result"),
    "the ages of a fleet": fleet_ages,
    "one engine's age": one_engines_age,
    "lots with no effect": partial(harmless_lots, effect=0),
    "lots with a small effect": partial(harmless_lots, effect=0.4),
    "a dozen lots with a small effect": partial(harmless_lots, effect=0.3, sizes=(10, 14)),
    "a certificate that matters": real_certificate,
    "a clock and no drift": harmless_clock,
    "slow sensors": drifting_sensors,
    "twelve products": products,
    "recipes in campaigns": campaigns,
    "product sizes": product_sizes,
    "a strong sensor": partial(strong_sensor, whole=False),
    "a strong count": partial(strong_sensor, whole=True),
    "sensors that are mostly empty or 0": sparse_sensor,
    "a few gap codes": a_few_codes,
}
