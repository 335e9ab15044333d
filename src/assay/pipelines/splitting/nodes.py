import pandas as pd

from assay.model.study import DataReview
from assay.parameters import Splitting
from assay.tables.audit import audit, profile
from assay.tables.checks import check_rows
from assay.tables.ingest import TypedTable
from assay.tables.leaks import find_leaks
from assay.tables.splits import Part, Split, split


def split_rows(typed: TypedTable, settings: Splitting, seed: int) -> tuple[Split, Part, Part]:
    return split(typed, settings, seed)


def review_data(
    typed: TypedTable, decision: Split, train: Part, test: Part
) -> tuple[DataReview, pd.DataFrame, pd.DataFrame]:
    findings = [*find_leaks(train), *typed.findings, *decision.findings]
    findings += check_rows(decision, train, test)
    review = DataReview(profile(typed), decision, audit(train, test), findings)
    return review, decision.table, review.audit
