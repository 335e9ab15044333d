"""All that is known about the data before any model is fitted."""

from dataclasses import dataclass, field, replace

import pandas as pd

from assay.storage import stored
from assay.tables.checks.profiles import audit, profile
from assay.tables.checks.rows import row_findings
from assay.tables.findings import Finding
from assay.tables.splitting.subsets import NO_LABEL, Split, Subset
from assay.tables.typing.typed_table import TypedTable


@stored("DataReview")
@dataclass(frozen=True)
class DataReview:
    profile: pd.DataFrame
    split: Split
    audit: pd.DataFrame
    findings: list[Finding]
    rivals: pd.DataFrame = field(
        default_factory=pd.DataFrame
    )  # the splits that the challenge tried

    @property
    def groups_cross(self) -> bool:
        """Whether any test row's group was also learned from."""
        return "groups_shared" in self.audit and bool(self.audit["groups_shared"].iloc[-1])

    @property
    def unlabelled_rows(self) -> int:
        return int((self.split.table["reason"] == NO_LABEL).sum())


def review(
    typed: TypedTable,
    split: Split,
    train: Subset,
    test: Subset,
    earlier: list[Finding],
    rivals: pd.DataFrame,
) -> DataReview:
    findings = [*earlier, *typed.findings, *split.findings, *row_findings(split, train, test)]
    # The challenge may have given a column another role.
    columns = profile(replace(typed, schema=train.table.schema))
    return DataReview(columns, split, audit(train, test), findings, rivals)
