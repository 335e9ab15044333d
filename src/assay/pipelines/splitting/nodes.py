from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from assay.challenge.ruling import split_as_challenged
from assay.challenge.trials import Challenge
from assay.learning.history.advice import advise_on_history
from assay.learning.history.choice import choose_history
from assay.learning.history.findings import history_findings
from assay.parameters.sections import IngestionSettings, SplittingSettings
from assay.signals.curves import Curves
from assay.signals.history import HistoryFeatures
from assay.tables.checks import leaks
from assay.tables.checks.curve_leaks import find_curve_leaks
from assay.tables.checks.join_leaks import find_join_leaks
from assay.tables.checks.review import DataReview, review
from assay.tables.findings import Finding
from assay.tables.linking.context import with_context
from assay.tables.linking.describing import whole_log, with_history_features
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


def choose_history_spans(
    typed: TypedTable, split: Split, train: Subset, settings: SplittingSettings
) -> tuple[HistoryFeatures, list[Finding]]:
    """Where history was not asked for, it remembers nothing, and a finding may recommend it."""
    if (asked := train.table.schema.history) is None:
        return HistoryFeatures(unit=None), advise_on_history(typed, train)
    history = choose_history(typed, train, asked.unit)
    return history, history_findings(history, split, train, is_trusted=settings.trust)


def remember_earlier_rows(typed: TypedTable, train: Subset, history: HistoryFeatures) -> np.ndarray:
    if not history.terms:
        return np.zeros((len(typed.rows), 0), np.float32)
    return history(whole_log(typed, train.table.schema, history))


def finish_train_rows(train: Subset, history: HistoryFeatures, details: np.ndarray) -> Subset:
    return replace(train, table=with_history_features(train.table, history, details))


def finish_test_rows(
    test: Subset, history: HistoryFeatures, details: np.ndarray, typed: TypedTable, curves: Curves
) -> Subset:
    table = with_history_features(test.table, history, details)
    return replace(test, table=with_context(table, typed, curves))


def write_contract(train: Subset) -> dict[str, Any]:
    return train.table.schema.contract()


def find_leaks(train: Subset) -> list[Finding]:
    of_columns = leaks.find_leaks(train)
    return [*of_columns, *find_join_leaks(train, of_columns), *find_curve_leaks(train)]


def review_data(
    typed: TypedTable,
    split: Split,
    train: Subset,
    test: Subset,
    leak_findings: list[Finding],
    on_history: list[Finding],
    challenge: Challenge,
) -> DataReview:
    return review(typed, split, train, test, leak_findings + on_history, challenge.table())


def tabulate_split(data: DataReview) -> tuple[pd.DataFrame, pd.DataFrame]:
    return data.split.table, data.audit
