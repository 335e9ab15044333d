"""What a window is to improve."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from assay.errors import AssayError, suggestion
from assay.model.model import Model
from assay.parameters.bounds import Bounds
from assay.statistics.predictions import Predictions
from assay.text.names import label_key

DIRECTIONS = {"min": 1, "max": -1}


class Quantity(NamedTuple):
    """Something that each part has: as it turned out, and as a model expects it."""

    observed: Callable[[np.ndarray], np.ndarray]
    expected: Callable[[Predictions], np.ndarray]
    is_share: bool = False


@dataclass(frozen=True)
class Goal:
    title: str  # of the figure that is shown
    purpose: str
    shown: Quantity
    loss: Quantity  # whose mean a window lowers
    value: float | None = None  # that a measurement is to come close to


MEASUREMENT = Quantity(lambda y: y, lambda predictions: predictions.scores[:, 0])


def goal_of(model: Model, aim: str | None, y: np.ndarray) -> Goal:
    task, schema = model.task, model.schema
    if task.has_threshold and aim is None:
        defects = Quantity(task.defects, lambda predictions: predictions.risk, is_share=True)
        if schema.limits:
            return Goal("share outside the limits", "fewer outside the limits", defects, defects)
        return Goal(f'share of "{schema.defect}"', f'fewer "{schema.defect}"', defects, defects)
    if task.has_intervals:
        return _of_a_measurement(model, aim, y)
    if task.has_threshold:
        raise AssayError(f'This model\'s window always lowers "{schema.defect}". Leave out --aim.')
    keys = [*map(label_key, task.labels)]
    if aim is None or label_key(aim) not in keys:
        hint = suggestion(aim or "", task.labels)
        raise AssayError(f"Name the class of the good parts with --aim (window.aim). {hint}")
    good = keys.index(label_key(aim))
    faults = Quantity(
        lambda y: (y != good).astype(float),
        lambda predictions: 1 - predictions.scores[:, good],
        is_share=True,
    )
    label = task.labels[good]
    return Goal(f'share that is not "{label}"', f'more "{label}"', faults, faults)


def _of_a_measurement(model: Model, aim: str | None, y: np.ndarray) -> Goal:
    name = f'"{model.schema.target.name}"'
    limits = model.schema.limits or Bounds()
    if sign := DIRECTIONS.get(str(aim).strip().lower()):
        if math.isfinite(end := limits.low if sign > 0 else limits.high):
            raise AssayError(
                f"--aim {aim} would drive {name} towards its limit of {end:.10g}. Give a value, "
                "or leave it out for fewer parts outside."
            )
        loss = Quantity(lambda y: sign * y, lambda predictions: sign * predictions.scores[:, 0])
        return Goal(
            f"mean {name}", f"a {'lower' if sign > 0 else 'higher'} {name}", MEASUREMENT, loss
        )
    try:
        value = float(aim or "nan")
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise AssayError(
            f"Say which way {name} should go with --aim (window.aim): min, max, or a value such "
            "as 12.5. To lower the share outside its limits instead, train with --spec."
        )
    if not (y.min() <= value <= y.max() and limits.low <= value <= limits.high):
        within = f", and its specification is {limits}" if limits.ends else ""
        raise AssayError(
            f"{name} has run from {y.min():.6g} to {y.max():.6g}{within}. Give --aim a value "
            f"within that, not {aim}."
        )
    assert model.intervals
    deviations = ndtri((1 + model.intervals.coverage) / 2)  # in a half width

    def expected_square(predictions: Predictions) -> np.ndarray:
        assert predictions.half_width is not None
        return (predictions.scores[:, 0] - value) ** 2 + (predictions.half_width / deviations) ** 2

    loss = Quantity(lambda y: (y - value) ** 2, expected_square)
    return Goal(f"mean {name}", f"{name} close to {value:.10g}", MEASUREMENT, loss, value)
