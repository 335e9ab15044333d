"""Kinds of table on which a plain random split gives figures that production does not keep."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.plants import LOT_NAMES, Plant, codes

CLOCK_NAMES = ("t", "Zeit", "stamp", "horodatage", "c3", "seq", "Betriebsstunden")


def lot_effect(plant: Plant, *sizes: int, signature: bool = False) -> np.ndarray:
    lots = plant.lots(*sizes)
    plant.quality += plant.random.uniform(0.6, 1.5) * plant.each(lots)
    if signature:
        plant.show_in_sensors(lambda: plant.each(lots))
    return lots


def lot_column(
    plant: Plant,
    label: Callable[[Plant, np.ndarray], np.ndarray],
    shuffled: bool = False,
    sizes: tuple[int, int] = (20, 80),
    signature: bool = False,
    physics: float = 0,
) -> None:
    plant.columns[plant.pick(LOT_NAMES)] = label(
        plant, lot_effect(plant, *sizes, signature=signature)
    )
    plant.add_physics(physics)
    plant.is_shuffled = shuffled


def as_code(plant: Plant, lots: np.ndarray) -> np.ndarray:
    return codes(plant.pick(("L", "24-", "K/")), lots)


def as_number(plant: Plant, lots: np.ndarray) -> np.ndarray:
    return lots + int(plant.random.choice([1, 700, 4500012]))


def as_scattered_number(plant: Plant, lots: np.ndarray) -> np.ndarray:
    return plant.random.choice(np.arange(10_000, 99_999), lots.max() + 1, replace=False)[lots]


def as_letters(plant: Plant, lots: np.ndarray) -> np.ndarray:
    letters = plant.random.choice(list("BCDFGHKLMNPRSTVZ"), (lots.max() + 1, 5))
    return np.array(["".join(word) for word in letters])[lots]


def as_18_digits(plant: Plant, lots: np.ndarray) -> np.ndarray:
    return codes("2026011300000", lots, 5)


def lot_inside_the_serial(plant: Plant) -> None:
    lots = lot_effect(plant, signature=True)
    plant.columns["label"] = np.char.add(codes("A", lots), codes("-", np.arange(plant.rows) % 997))
    plant.is_shuffled = True


def certificate(
    plant: Plant, values: int, decimals: int, shuffled: bool = True, physics: float = 0
) -> None:
    lots = lot_effect(plant, 30, 80)
    for element in ("C", "Mn", "Si", "Cr")[:values]:
        plant.columns[element] = (1 + 0.2 * plant.each(lots)).round(decimals)
    plant.add_physics(physics)
    plant.is_shuffled = shuffled


def lot_in_sensors(plant: Plant, shuffled: bool) -> None:
    lot_effect(plant, 40, 80, signature=True)
    plant.is_shuffled = shuffled


def lot_in_three_sensors(plant: Plant) -> None:
    lots = lot_effect(plant, 30, 60)
    for name in ("r", "g", "b"):
        plant.columns[name] = (plant.each(lots) + 0.03 * plant.noise()).round(4)
    plant.is_shuffled = True


def nested_groups(plant: Plant) -> None:
    lots = lot_effect(plant, 70, 140)
    heats = lots // 4 + (np.arange(plant.rows) >= plant.known)
    plant.quality += plant.each(heats)
    plant.columns |= {"batch": codes("B", lots), "Schmelze": codes("S", heats)}
    plant.is_shuffled = True


def crossed_groups(plant: Plant, signature: bool) -> None:
    lots = lot_effect(plant, 30, 60)
    other = plant.random.integers(40, size=plant.rows) + 40 * (np.arange(plant.rows) >= plant.known)
    plant.quality += plant.each(other)
    plant.columns |= {"lote": codes("L", lots), "bobina": codes("R", other)}
    if signature:
        plant.columns["espesor"] = (2 + 0.1 * plant.each(other)).round(4)


def readings_of_a_part(plant: Plant, name: str | None, dated: bool = False) -> None:
    plant.known, plant.is_binary = plant.known - plant.known % 30, True
    parts = np.arange(plant.rows) // (10 if plant.known < 1000 else 30)
    if dated:
        count = parts[plant.known]
        parts = np.arange(plant.rows) % count + count * (np.arange(plant.rows) >= plant.known)
        plant.columns["measured"] = plant.days().to_numpy()
    plant.quality = plant.each(parts)
    plant.show_in_sensors(lambda: plant.each(parts), 0.99)
    if name:
        plant.columns[name] = codes("P", parts)
    plant.is_shuffled = not dated


def retests(plant: Plant, share: float) -> None:
    parts = np.cumsum(plant.random.random(plant.rows) > share)
    plant.quality = plant.each(parts)
    plant.show_in_sensors(lambda: plant.each(parts), 0.9995)
    plant.is_shuffled = True


def drifting(
    plant: Plant,
    clock: Callable[[Plant], object] | None,
    shuffled: bool = False,
    memory: float = 1,
    in_sensors: bool = False,
) -> None:
    plant.quality += plant.drift(memory)
    if clock:
        plant.columns[plant.pick(CLOCK_NAMES)] = np.asarray(clock(plant))
    if in_sensors:
        plant.show_in_sensors(lambda: plant.drift(memory), 0.9)
    plant.is_shuffled = shuffled


def epoch(plant: Plant, unit: str) -> pd.Series:
    return plant.days().dt.as_unit(unit).astype("int64")


def digits(plant: Plant) -> pd.Series:
    return plant.days().dt.strftime("%Y%m%d%H%M%S").astype("int64")


def counter(plant: Plant) -> np.ndarray:
    return 5000 + np.cumsum(plant.random.integers(2, 5, plant.rows))


def hours(plant: Plant) -> np.ndarray:
    return np.cumsum(plant.random.exponential(0.7, plant.rows)).round(3)


def serials(plant: Plant) -> np.ndarray:
    return codes("SN", np.arange(plant.rows), 6)


def daily_value(plant: Plant) -> None:
    days = lot_effect(plant, 40, 90)
    plant.columns["humidity"] = (55 + 9 * plant.each(days)).round(2)
    plant.is_shuffled = bool(plant.random.integers(2))


def calibration_date(plant: Plant) -> None:
    drifting(plant, None, shuffled=True, memory=0.99, in_sensors=True)
    calibrated = plant.random.permutation(plant.days().to_numpy()) - np.timedelta64(900, "D")
    plant.columns |= {"calibrated": calibrated, "made": plant.days().dt.floor("D").to_numpy()}


def steady_drift(plant: Plant) -> None:
    plant.is_binary = False
    plant.quality += 4 * np.minimum(np.arange(plant.rows) / plant.known, 0.8)
    plant.columns["made"] = plant.days().to_numpy()


def record_of_faults(plant: Plant, filled: Callable[[Plant], object], blank: object) -> None:
    """Written after the result for some of the faults, so production never has it."""
    plant.is_binary, cover = True, plant.random.uniform(0.3, 0.9)

    def write(history: pd.DataFrame, production: pd.DataFrame) -> None:
        marked = (history["result"] == "fail") & (plant.random.random(plant.known) < cover)
        history["c9"] = pd.Series(filled(plant))[: plant.known].where(marked, blank)
        production["c9"] = blank

    plant.afterwards.append(write)


def weighed_only_if_good(plant: Plant, gap: float) -> None:
    plant.is_binary = True
    plant.columns["final_weight"] = (80 + plant.noise()).round(2)

    def write(history: pd.DataFrame, production: pd.DataFrame) -> None:
        skipped = (history["result"] == "fail") & (plant.random.random(plant.known) < 0.7)
        history.loc[skipped, "final_weight"] = production["final_weight"] = gap

    plant.afterwards.append(write)


def target_again(
    plant: Plant, columns: Callable[[pd.Series], dict], rows: int | None = None
) -> None:
    plant.is_binary = False

    def write(history: pd.DataFrame, production: pd.DataFrame) -> None:
        for name, values in columns(history["result"]).items():
            history[name], production[name] = values.round(4), np.nan
        history.drop(history.index[rows or plant.known :], inplace=True)

    plant.afterwards.append(write)


def gross_and_tare(net: pd.Series) -> dict[str, pd.Series]:
    tare = pd.Series(np.random.default_rng(0).normal(30, 2, len(net)))
    return {"gross": net + tare, "tare": tare}


def logger_out(plant: Plant) -> None:
    plant.is_binary, code = False, plant.random.choice([-999, -9999, -200, 9999, 65535])

    def write(history: pd.DataFrame, production: pd.DataFrame) -> None:
        history.loc[plant.random.random(plant.known) < 0.08, [*plant.sensors, "result"][1:]] = code

    plant.afterwards.append(write)


def retested_faults(plant: Plant) -> None:
    plant.is_binary, plant.fault_rate = True, 0.08

    def write(history: pd.DataFrame, production: pd.DataFrame) -> None:
        faults = history[history["result"] == "fail"]
        again = pd.concat([faults] * 2).head(int(0.3 * plant.known))
        again[list(plant.sensors)] += plant.random.normal(
            0, 0.15, (len(again), len(plant.sensors))
        ).round(3)
        history.loc[history.index[history["result"] == "pass"][: len(again)]] = again.to_numpy()

    plant.afterwards.append(write)
    plant.is_shuffled = True


def lots_side_by_side(plant: Plant) -> None:
    lots = np.arange(plant.rows) % 4 + 4 * (3 * np.arange(plant.rows) // plant.known)
    plant.quality += plant.each(lots)
    plant.columns["Band"] = codes("C", lots, 2)


def date_in_three_columns(plant: Plant) -> None:
    drifting(plant, None, shuffled=True, memory=0.99)
    days = plant.days(6).dt
    plant.columns |= {
        "J": days.year.to_numpy(),
        "M": days.month.to_numpy(),
        "T": days.day.to_numpy(),
    }


def file_names(plant: Plant) -> pd.Series:
    return plant.days().dt.strftime("IMG_%Y%m%d_%H%M%S_cam3.png")


def moving_mean(plant: Plant) -> None:
    plant.is_binary, window = False, int(plant.random.integers(2, 5))

    def write(history: pd.DataFrame, production: pd.DataFrame) -> None:
        history["trend"] = history["result"].rolling(window, min_periods=1).mean().round(4)
        production["trend"] = production["result"].rolling(window).mean().shift().round(4)

    plant.afterwards.append(write)


def minutes(plant: Plant) -> np.ndarray:
    return plant.random.gamma(3, 8, plant.rows).round(1)


def defect_codes(plant: Plant) -> np.ndarray:
    return codes("D", plant.random.integers(25, size=plant.rows), 2)


FLATTERING: dict[str, Callable[[Plant], None]] = {
    "lot as a code": partial(lot_column, label=as_code),
    "lot as a code, shuffled": partial(lot_column, label=as_code, shuffled=True),
    "lot as a number": partial(lot_column, label=as_number),
    "lot as a number, shuffled": partial(lot_column, label=as_number, shuffled=True),
    "lot as a scattered number": partial(lot_column, label=as_scattered_number, shuffled=True),
    "lot as letters, shuffled": partial(lot_column, label=as_letters, shuffled=True),
    "lot of 18 digits": partial(lot_column, label=as_18_digits, shuffled=True, signature=True),
    "a dozen large lots": partial(lot_column, label=as_code, sizes=(8, 14), signature=True),
    "lot effect on a real signal": partial(lot_column, label=as_code, shuffled=True, physics=0.8),
    "lot inside the serial": lot_inside_the_serial,
    "one certificate value": partial(certificate, values=1, decimals=4),
    "rounded certificate values": partial(certificate, values=4, decimals=1),
    "certificate on a real signal": partial(certificate, values=3, decimals=3, physics=0.8),
    "lot only in the sensors": partial(lot_in_sensors, shuffled=False),
    "lot only in the sensors, shuffled": partial(lot_in_sensors, shuffled=True),
    "lot in three of the sensors": lot_in_three_sensors,
    "lots within heats": nested_groups,
    "crossed lots": partial(crossed_groups, signature=False),
    "crossed lots with a certificate": partial(crossed_groups, signature=True),
    "readings of a part": partial(readings_of_a_part, name="Teil"),
    "readings of a part with no ID": partial(readings_of_a_part, name=None),
    "parts measured side by side": partial(readings_of_a_part, name="pièce", dated=True),
    "retests of most parts": partial(retests, share=0.65),
    "retests of some parts": partial(retests, share=0.35),
    "epoch seconds": partial(drifting, clock=partial(epoch, unit="s")),
    "epoch milliseconds, shuffled": partial(
        drifting, clock=partial(epoch, unit="ms"), shuffled=True
    ),
    "time as digits": partial(drifting, clock=digits, shuffled=True, memory=0.98),
    "a counter": partial(drifting, clock=counter, memory=0.99),
    "a counter, shuffled": partial(drifting, clock=counter, shuffled=True),
    "running hours": partial(drifting, clock=hours),
    "running hours, shuffled": partial(drifting, clock=hours, shuffled=True, memory=0.98),
    "drift along the serial": partial(drifting, clock=serials, shuffled=True, in_sensors=True),
    "drift with no clock": partial(drifting, clock=None, in_sensors=True),
    "a value for each day": daily_value,
    "a calibration date": calibration_date,
    "a drifting target and noise": steady_drift,
    "filled only for faults": partial(record_of_faults, filled=minutes, blank=np.nan),
    "non-zero only for faults": partial(record_of_faults, filled=minutes, blank=0.0),
    "a defect code": partial(record_of_faults, filled=defect_codes, blank="none"),
    "empty only for faults": partial(weighed_only_if_good, gap=np.nan),
    "-999 only for faults": partial(weighed_only_if_good, gap=-999.0),
    "the target in inches, 60 rows": partial(
        target_again, columns=lambda y: {"w": y / 2.54}, rows=60
    ),
    "gross and tare": partial(target_again, columns=gross_and_tare),
    "a logger that was out": logger_out,
    "retests of the faults": retested_faults,
    "lots side by side": lots_side_by_side,
    "a date in three columns": date_in_three_columns,
    "time in a file name": partial(drifting, clock=file_names, shuffled=True, in_sensors=True),
    "a moving mean of the target": moving_mean,
    "grades of the target": partial(
        target_again, columns=lambda y: {"grade": (2 * y).round().clip(19, 21)}
    ),
}
