"""Why a single row scores as it does."""

from collections.abc import Iterator

import numpy as np

from assay.statistics.responses import Score, with_values
from assay.tables.typing.features import Driver
from assay.tasks.base import Task

MAX_REASONS = 3
MIN_REASON_SHARE = 0.05  # of the row's strongest


def row_reasons(
    task: Task, score: Score, x: np.ndarray, typical: dict[int, float], drivers: list[Driver]
) -> list[str]:
    """For each row, the columns whose typical value would change its score the most."""
    scores = score(x)
    explained = (np.arange(len(x)), task.explained_columns(scores))
    changes = [(each.indices, [typical[index] for index in each.indices]) for each in drivers]
    effects = np.column_stack(
        [(scores - score(with_values(x, [change])))[explained] for change in changes]
    )

    def reasons(row: np.ndarray, effect: np.ndarray, strength: np.ndarray) -> Iterator[str]:
        least = max(MIN_REASON_SHARE * strength.max(), 1e-9)
        for rank in np.argsort(-strength)[:MAX_REASONS]:
            if strength[rank] > least:
                name, (index, *_), column, _ = drivers[rank]
                shown = f"{name} = {column.show(row[index])}" if column else name
                yield f"{shown} ({effect[rank]:+.2g})"

    by_row = zip(x, effects, task.reason_strengths(effects), strict=True)
    return ["; ".join(reasons(*row)) for row in by_row]
