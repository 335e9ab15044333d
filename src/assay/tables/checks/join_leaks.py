"""Joined tables that list parts because of their result, as a log of rework does."""

import numpy as np

from assay.tables.checks.leaks import leak, lookup_skill
from assay.tables.findings import Finding
from assay.tables.splitting.subsets import Subset
from assay.tables.typing.schema import AS_ASKED

# Far less than a column needs: which parts a table lists is seldom physics.
MIN_SKILL = 0.1


def find_join_leaks(train: Subset, found: list[Finding]) -> list[Finding]:
    """`found` are the findings on single columns, which need no second question."""
    schema, findings = train.table.schema, []
    asked = {name for finding in found for name in finding.columns}
    asked |= {column.name for column in schema.features if column.reason == AS_ASKED}
    ids = {column.name for column in schema.with_role("id")}
    for join in schema.joins:
        columns = {
            c.name: index for index, c in enumerate(schema.features) if c.name in join.columns
        }
        if not columns or join.times or not ids & join.keys.keys() or asked & columns.keys():
            continue
        is_listed = ~np.isnan(train.table.x[:, list(columns.values())]).all(axis=1)
        skill = lookup_skill(is_listed, schema.task.ideal(train.table.y), train.units)
        if skill >= MIN_SKILL:
            claim = (
                f"Whether a part is in {join.table} at all explains {skill:.0%} of the variation "
                f'in "{schema.target.name}"'
            )
            findings.append(leak("leaking_join", list(columns), claim))
    return findings
