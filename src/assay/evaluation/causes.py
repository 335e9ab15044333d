"""Where parts go bad: rules that the training rows choose, and the test rows count."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from assay.learning.conditions import ConditionGrid, terms_of
from assay.learning.limit_fitting import MIN_DEFECTS
from assay.learning.rules import Rule, RuleSearch, covers
from assay.parameters.bounds import Bounds
from assay.statistics.bootstrap import clustered_proportion
from assay.storage import stored
from assay.tables.sampling import enriched_sample
from assay.tables.splitting.subsets import Subset
from assay.tables.splitting.units import independent_share
from assay.tables.typing.features import Driver
from assay.tables.typing.schema import Schema
from assay.tasks.specified import nearest_margin
from assay.text.wording import decimals_for

MAX_RULES, MAX_OUTCOMES, MAX_COLUMNS = 6, 6, 16
MAX_ROWS = 12_000
TAIL = 0.1
COLUMNS = ["outcome", "rule", "rows", "hits", "rate", "low", "high", "rate_elsewhere", "borne_out"]


@stored("Outcome")
@dataclass(frozen=True)
class Outcome:
    """The targets, or class numbers, that lie within some bounds or outside them."""

    name: str
    bounds: Bounds
    is_outside: bool = False

    def __call__(self, y: np.ndarray) -> np.ndarray:
        return (self.bounds.margin(y) < 0) == self.is_outside


@stored("Cause")
@dataclass(frozen=True)
class Cause:
    outcome: Outcome
    rule: Rule


def outcomes_of(schema: Schema, y: np.ndarray) -> list[Outcome]:
    """The defects, the common faults, or else the two tails of a measurement."""
    task = schema.task
    if limits := schema.limits:
        if task.defects(y).sum() >= MIN_DEFECTS:
            return [Outcome(schema.defect, limits, is_outside=True)]
        margin = nearest_margin(limits.margin(y))
        inner = Bounds(limits.low + margin, limits.high - margin)
        return [Outcome("in the tenth nearest to the limits", inner, is_outside=True)]
    if task.has_threshold:
        return [Outcome(schema.defect, Bounds(1, 1))]
    if task.classes:
        by_size = np.argsort(-np.bincount(y.astype(int)), kind="stable")
        faults = by_size[1 : 1 + MAX_OUTCOMES].tolist()
        return [Outcome(task.labels[number], Bounds(number, number)) for number in faults]
    low, high = np.quantile(y, [TAIL, 1 - TAIL]).round(decimals_for(y.std() / 10)).tolist()
    return [
        Outcome(f"under {low:,.10g}", Bounds(low=low), is_outside=True),
        Outcome(f"over {high:,.10g}", Bounds(high=high), is_outside=True),
    ]


def find_causes(train: Subset, leading: list[Driver]) -> list[Cause]:
    table = train.table
    features, outcomes = table.schema.features, outcomes_of(table.schema, table.y)
    columns = [each.indices[0] for each in leading if each.column][:MAX_COLUMNS]
    terms = terms_of(features, columns, table.x)
    if not terms:
        return []
    causes = []
    for outcome in outcomes:
        hits = outcome(table.y)
        rows = enriched_sample(hits, MAX_ROWS, least_share=TAIL)
        units, hits = train.units[rows], hits[rows]
        worth = independent_share(hits, units)
        x = table.x[rows]
        search = RuleSearch(x, hits, ConditionGrid(x, hits, features, terms), worth)
        causes += [
            Cause(outcome, rule) for rule in islice(search.rules(), MAX_RULES // len(outcomes))
        ]
    return causes


def count_causes(causes: list[Cause], test: Subset) -> pd.DataFrame:
    return pd.DataFrame(_counts(causes, test), columns=COLUMNS)


def _counts(causes: list[Cause], test: Subset) -> Iterator[dict[str, object]]:
    for cause in causes:
        hits, inside = cause.outcome(test.table.y), covers(cause.rule, test.table.x)
        record: dict[str, object] = {
            "outcome": cause.outcome.name,
            "rule": " and ".join(map(str, cause.rule)),
            "rows": int(inside.sum()),
            "hits": int(hits[inside].sum()),
            "borne_out": False,
        }
        if inside.any() and not inside.all():
            rate = clustered_proportion(hits[inside], test.units[inside])
            elsewhere = hits[~inside].mean()
            record |= {"rate": rate.value, "low": rate.low, "high": rate.high}
            record |= {"rate_elsewhere": elsewhere, "borne_out": bool(rate.low > elsewhere)}
        yield record
