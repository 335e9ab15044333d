"""Curves that give the target away. However many of their features do, that is one question."""

from collections.abc import Iterator

import numpy as np

from assay.signals.curve_features import LENGTH
from assay.tables.checks import giveaways
from assay.tables.checks.leaks import MAX_ROWS, leak, lone_skills
from assay.tables.correlations import correlations
from assay.tables.findings import Finding
from assay.tables.sampling import thinned
from assay.tables.splitting.subsets import Subset
from assay.tables.typing.features import drivers

TRIED = 4  # features of each channel
NEARLY_PERFECT = 0.95  # the best of thousands of features may well beat a plain column


def find_curve_leaks(train: Subset) -> list[Finding]:
    curves = train.table.schema.curves
    if curves is None or set(curves.kept) >= set(curves.channels):
        return []
    suspects = [name for name in curves.channels if name not in curves.kept]
    if claim := _claim_about_presence(train):
        return [leak("leaking_curve", suspects, claim)]
    skills = sorted(_best_skills(train, suspects), reverse=True)
    task, target = train.table.schema.task, train.table.schema.target.name
    least = max(task.leak_skill, NEARLY_PERFECT)
    telling = [(skill, name, channel) for skill, name, channel in skills if skill >= least]
    if not telling:
        return []
    skill, name, _ = telling[0]
    claim = f'The curves at "{name}" alone explain {skill:.1%} of the variation in "{target}"'
    return [leak("leaking_curve", list(dict.fromkeys(each for *_, each in telling)), claim)]


def _claim_about_presence(train: Subset) -> str | None:
    """As where curves are saved only for parts that fail, or a failure cuts them short."""
    schema, lengths = train.table.schema, train.table.rows[LENGTH].to_numpy()
    y, units, lengths = (thinned(each, MAX_ROWS) for each in (train.table.y, train.units, lengths))
    outcomes = giveaways.Outcomes(schema.task, y, units, schema.target.name)
    return outcomes.given_away_by(schema.column(LENGTH), lengths)


def _best_skills(train: Subset, channels: list[str]) -> Iterator[tuple[float, str, str]]:
    schema, table = train.table.schema, train.table
    x, y, units = (thinned(each, MAX_ROWS) for each in (table.features.wide, table.y, train.units))
    names = [column.name for column in schema.features] + schema.detail_names
    strengths = np.abs(correlations(x, schema.task.ideal(y))).max(axis=1)
    for driver in drivers(schema):
        if driver.channel in channels:
            best = sorted(driver.indices, key=lambda index: -strengths[index])[:TRIED]
            columns = {names[index]: x[:, index].astype(float) for index in best}
            for name, skill in lone_skills(columns, set(), schema.task, y, units):
                yield skill, name, str(driver.channel)
