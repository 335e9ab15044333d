import pandas as pd

from assay.parameters.sections import SplittingSettings
from assay.tables.checks import leaks
from assay.tables.checks.review import DataReview, review
from assay.tables.findings import Finding
from assay.tables.splitting.splitter import split_table
from assay.tables.splitting.subsets import Split, Subset
from assay.tables.typing.typed_table import TypedTable


def split_rows(
    typed: TypedTable, settings: SplittingSettings, seed: int
) -> tuple[Split, Subset, Subset]:
    return split_table(typed, settings, seed)


def find_leaks(train: Subset) -> list[Finding]:
    return leaks.find_leaks(train)


def review_data(
    typed: TypedTable, split: Split, train: Subset, test: Subset, leak_findings: list[Finding]
) -> DataReview:
    return review(typed, split, train, test, leak_findings)


def tabulate_split(data: DataReview) -> tuple[pd.DataFrame, pd.DataFrame]:
    return data.split.table, data.audit
