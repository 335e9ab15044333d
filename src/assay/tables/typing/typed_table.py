"""A table whose columns have their types and roles."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from assay.signals.curves import Curves
from assay.storage import stored
from assay.tables.findings import Finding
from assay.tables.formats.layout import RawTable
from assay.tables.typing.cells import as_text
from assay.tables.typing.features import Features
from assay.tables.typing.schema import Column, Role, Schema


@stored("RowContext")
@dataclass(frozen=True)
class RowContext:
    """The test rows, any earlier ones, and their curves: what another model needs to score them."""

    rows: pd.DataFrame
    curves: Curves | None


@stored("TypedTable")
@dataclass(frozen=True)
class TypedTable:
    """Every column of the table, typed. The index counts rows on through a user's test table."""

    rows: pd.DataFrame
    schema: Schema
    name: str
    digests: list[str]  # of the table's file, and of the test table's if there is one
    first_test_row: int | None
    findings: list[Finding]
    details: np.ndarray | None = None
    attached: dict[str, str] = field(default_factory=dict)  # the other tables' digests, by name
    context: RowContext | None = None

    @cached_property
    def x(self) -> np.ndarray:
        return self.schema.matrix(RawTable(self.rows))

    @cached_property
    def features(self) -> Features:
        return Features(self.schema, self.x, self.details)

    @cached_property
    def y(self) -> np.ndarray:
        return self.schema.targets(RawTable(self.rows))

    def take(self, indices: np.ndarray) -> "TypedTable":
        details = None if self.details is None else self.details[indices]
        return replace(self, rows=self.rows.iloc[indices], details=details)

    def followed_by(self, other: "TypedTable") -> "TypedTable":
        details = [each.details for each in (self, other) if each.details is not None]
        rows = pd.concat([self.rows, other.rows])
        return replace(self, rows=rows, details=np.vstack(details) if details else None)

    def with_label(self, column: Column, role: Role, reason: str) -> "TypedTable":
        """The column as text that is passed through, and no longer learned from."""
        label = replace(column, kind="text", role=role, reason=reason, levels=[])
        rows = self.rows.assign(**{column.name: as_text(self.rows[column.name].astype(object))})
        return replace(self, rows=rows, schema=self.schema.with_column(label))
