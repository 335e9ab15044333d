"""One line under each curve, from its numbers."""

import json

import numpy as np
import pandas as pd

from assay.learning.learning_curves import LearningCurves
from assay.tasks.metrics import direction
from assay.text.wording import counted, figure, metric_title

MATTERS = 0.03  # a relative change in error
FLAT = 0.01
OVERFITS_BELOW = 0.7  # the training error as a share of the validation error
MIN_TRIALS, TRIALS_FOR_THREE_BANDS = 4, 9
NOT_DRAWN = "There were too few fits to draw this curve."


def of_capacity(curves: LearningCurves) -> str:
    if len(curves.by_capacity) < 2:
        return NOT_DRAWN
    values, errors = curves.by_capacity["x"].to_numpy(), curves.by_capacity["validation"].to_numpy()
    best = f"{curves.setting} = {values[errors.argmin()]:g}"
    excess = errors / max(errors.min(), 1e-300) - 1
    under, over = excess[0] > MATTERS, excess[-1] > MATTERS
    if under and over:
        return (
            f"Best at {best}: simpler settings underfit (+{excess[0]:.0%}), and richer ones "
            f"overfit (+{excess[-1]:.0%})."
        )
    if over:
        return (
            f"Overfitting: the error is lowest at {best}, and {excess[-1]:.0%} higher at the "
            "richest setting."
        )
    if under:
        return (
            f"Underfitting at the simplest setting (+{excess[0]:.0%} error). The best tried is "
            f"{best}."
        )
    return f"This setting hardly matters: the error moves by {excess.max():.1%} at most."


def of_rows(curves: LearningCurves) -> str:
    if len(curves.by_rows) < 2:
        return NOT_DRAWN
    before, last = curves.by_rows.iloc[-2], curves.by_rows.iloc[-1]
    doublings = np.log2(last["x"] / before["x"])
    gain = 1 - (last["validation"] / max(before["validation"], 1e-300)) ** (1 / doublings)
    if gain > MATTERS:
        return f"More data would help: doubling the rows has lately cut the error by {gain:.0%}."
    cause = (
        "overfits" if last["training"] < OVERFITS_BELOW * last["validation"] else "has levelled off"
    )
    return (
        f"More rows alone would add little ({-gain:+.1%} error for the last doubling): the model "
        f"{cause}."
    )


def of_rounds(curves: LearningCurves) -> str:
    history, stop = curves.by_round, curves.stopped_at
    if len(history) < 2 or not stop:
        return "No candidate that trains in rounds was stopped early."
    if stop <= history["x"].iloc[0]:
        return (
            "Best at the first check: the learning rate is too high, or there is little to learn."
        )
    if stop >= history["x"].iloc[-1]:
        return (
            f"Still improving at round {stop:,}: the learning rate is too low for the rounds "
            "allowed."
        )
    rise = history["validation"].iloc[-1] / max(history["validation"].min(), 1e-300) - 1
    after = (
        f"overfitting raised the validation loss by {rise:.0%}"
        if rise > FLAT
        else "the validation loss was flat"
    )
    return f"The learning rate suits. The model of round {stop:,} was kept; after it, {after}."


def of_tuning(trials: pd.DataFrame) -> str:
    if trials.empty:
        return "No tuning trial was run: the effort went into different families instead."
    first, finished = trials.iloc[0], trials.loc[trials["state"] == "complete", "value"]
    metric, start = first["metric"], first["candidate"].rpartition("_trial_")[0]
    tried = (
        f"{counted(len(trials), 'trial')} of {start}, {len(trials) - len(finished)} ended early."
    )
    best = direction(metric) * (direction(metric) * finished).max()
    if not direction(metric) * (best - first["untuned"]) > 0:
        return (
            f"{tried} None beat the untuned {metric_title(metric)} of {figure(first['untuned'])}."
        )
    return (
        f"{tried} The best improved the {metric_title(metric)} from {figure(first['untuned'])} to "
        f"{figure(best)}."
    )


def setting_effects(trials: pd.DataFrame) -> pd.Series:
    """The share of the trials' variation that each setting explains alone, in up to three bands."""
    trials = trials[trials["change_on_first_folds"].notna()]
    if len(trials) < MIN_TRIALS or trials["change_on_first_folds"].nunique() < 2:
        return pd.Series(dtype=float)
    changes = trials["change_on_first_folds"].to_numpy()
    band_count = 3 if len(trials) >= TRIALS_FOR_THREE_BANDS else 2
    effects = {}
    for name, values in pd.DataFrame(map(json.loads, trials["settings"])).items():
        bands = values.astype("str")
        if values.dtype.kind in "if":
            bands = np.ceil(values.rank(pct=True) * band_count)
        band_means = pd.Series(changes).groupby(bands).transform("mean")
        effects[name] = band_means.var(ddof=0) / changes.var()
    return pd.Series(effects).sort_values()
