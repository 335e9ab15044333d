"""A table whose columns have their types and roles."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from assay.storage import stored
from assay.tables.findings import Finding
from assay.tables.formats.layout import RawTable
from assay.tables.typing.schema import Schema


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

    @cached_property
    def x(self) -> np.ndarray:
        return self.schema.matrix(RawTable(self.rows))

    @cached_property
    def y(self) -> np.ndarray:
        return self.schema.targets(RawTable(self.rows))

    def take(self, indices: np.ndarray) -> "TypedTable":
        return replace(self, rows=self.rows.iloc[indices])
