from typing import Any

import pandas as pd

from assay.challenge.ruling import split_as_challenged
from assay.challenge.trials import Challenge
from assay.parameters.sections import IngestionSettings, SplittingSettings
from assay.tables.checks import leaks
from assay.tables.checks.review import DataReview, review
from assay.tables.findings import Finding
from assay.tables.splitting.subsets import Split, Subset
from assay.tables.typing.typed_table import TypedTable


def split_rows(
    typed: TypedTable,
    challenge: Challenge,
    ingestion: IngestionSettings,
    settings: SplittingSettings,
    seed: int,
) -> tuple[Split, Subset, Subset]:
    return split_as_challenged(typed, challenge, ingestion, settings, seed)


def write_contract(train: Subset) -> dict[str, Any]:
    return train.table.schema.contract()


def find_leaks(train: Subset) -> list[Finding]:
    return leaks.find_leaks(train)


def review_data(
    typed: TypedTable,
    split: Split,
    train: Subset,
    test: Subset,
    leak_findings: list[Finding],
    challenge: Challenge,
) -> DataReview:
    return review(typed, split, train, test, leak_findings, challenge.table())


def tabulate_split(data: DataReview) -> tuple[pd.DataFrame, pd.DataFrame]:
    return data.split.table, data.audit
