"""What a model relies on: how much its loss rises when some columns are shuffled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from assay.compute.threads import on_all_cores
from assay.statistics.responses import Score, with_values
from assay.tables.correlations import correlations
from assay.tables.sampling import thinned
from assay.tables.typing.features import Driver
from assay.tasks.base import Task

Indices = list[int]  # of columns that are shuffled together

MAX_MEASURED, MAX_BLOCKS = 24, 72
TOGETHER = 0.85  # the rank correlation from which two columns move together
CORRELATED_ROWS, MIN_CORRELATED_ROWS = 1000, 30
MAX_NAMED = 3


@dataclass(frozen=True)
class HeldOut:
    """Rows, and a model that never learned from them."""

    score: Score
    x: np.ndarray
    y: np.ndarray


def moving_together(x: np.ndarray, drivers: list[Driver]) -> list[list[Driver]]:
    """Groups in which every column follows every other. One can stand in for another there, so
    each looks weak when it is shuffled alone.
    """
    numeric = [each for each in drivers if each.column and not each.column.levels]
    group_of = {each.name: -place for place, each in enumerate(drivers)}
    if len(numeric) > 1 and len(x) >= MIN_CORRELATED_ROWS:
        values = thinned(x, CORRELATED_ROWS)[:, [each.indices[0] for each in numeric]]
        ranks = pd.DataFrame(values).rank().to_numpy()
        distances = squareform(1 - np.abs(correlations(ranks, ranks)), checks=False).clip(min=0)
        clusters = fcluster(linkage(distances, "complete"), 1 - TOGETHER, "distance")
        group_of |= {each.name: number for each, number in zip(numeric, clusters, strict=True)}
    groups: dict[int, list[Driver]] = {}
    for each in drivers:
        groups.setdefault(group_of[each.name], []).append(each)
    return list(groups.values())


def screen(task: Task, held_out: list[HeldOut], sets: Sequence[Indices]) -> list[int]:
    """The positions of the sets that are worth measuring.

    Every column is shuffled through the model itself, in blocks where there are many, and the
    strongest blocks are split. A set's importance cannot exceed the mean size of the changes.
    """
    remaining = np.arange(len(sets))
    while len(remaining) > MAX_MEASURED:
        count = min(len(remaining), MAX_BLOCKS)
        blocks = [remaining[start::count] for start in range(count)]
        shuffled = [[index for place in block for index in sets[place]] for block in blocks]
        sizes = np.abs(loss_rises(task, held_out, shuffled)).mean(axis=1)
        strongest = np.argsort(-sizes, kind="stable")[:MAX_MEASURED]
        remaining = np.sort(np.concatenate([blocks[place] for place in strongest]))
    return remaining.tolist()


def loss_rises(task: Task, held_out: list[HeldOut], sets: Sequence[Indices]) -> np.ndarray:
    """For each set and row, how much the loss rises when the set's columns are shuffled."""
    return np.hstack(on_all_cores(partial(_loss_rises, sets), task, held_out))


def _loss_rises(sets: Sequence[Indices], task: Task, held: HeldOut) -> np.ndarray:
    others = held.x[np.random.default_rng(0).permutation(len(held.x))]
    shuffled = with_values(held.x, [(indices, others[:, indices]) for indices in sets])
    losses = task.losses(np.tile(held.y, len(sets)), held.score(shuffled))
    return losses.reshape(len(sets), -1) - task.losses(held.y, held.score(held.x))


def indices_of(group: list[Driver]) -> Indices:
    return [index for each in group for index in each.indices]


def importance_table(
    task: Task, held_out: list[HeldOut], drivers: list[Driver], groups: list[list[Driver]]
) -> pd.DataFrame:
    """A row for each driver, with its own figures and its group's, the strongest first."""
    sets = [tuple(each.indices) for each in drivers] + [tuple(indices_of(each)) for each in groups]
    sets = list(dict.fromkeys(sets))
    rises = dict(zip(sets, loss_rises(task, held_out, [*map(list, sets)]), strict=True))

    def figures(indices: Indices, prefix: str = "") -> dict[str, float]:
        own = rises[tuple(indices)]
        return {
            f"{prefix}loss_increase": own.mean(),
            f"{prefix}standard_error": own.std() / np.sqrt(len(own)),
        }

    alone = {each.name: figures(each.indices) for each in drivers}
    records = []
    for group in groups:
        names = [each.name for each in group if each.name in alone]
        names.sort(key=lambda name: -alone[name]["loss_increase"])
        named, others = names[:MAX_NAMED], len(group) - len(names[:MAX_NAMED])
        together = {"group": " + ".join([*named, f"{others} more"] if others else named)}
        records += [
            {"column": name, **alone[name], **together, **figures(indices_of(group), "group_")}
            for name in names
        ]
    return pd.DataFrame(records).sort_values("loss_increase", ascending=False, ignore_index=True)
