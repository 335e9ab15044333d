from dataclasses import replace

import numpy as np
import pandas as pd

from assay.challenge.contest import Contest
from assay.challenge.trials import Challenge
from assay.parameters.sections import SplittingSettings
from assay.tables.sampling import in_stretches
from assay.tables.splitting.splitter import split_table
from assay.tables.splitting.subsets import Subset
from assay.tables.typing.typed_table import TypedTable

MAX_ROWS, MAX_CELLS, MIN_ROWS = 60_000, 2_000_000, 4000


def set_aside_own_test(typed: TypedTable) -> TypedTable:
    return replace(
        typed.take(np.arange(typed.first_test_row or len(typed.rows))), first_test_row=None
    )


def split_provisionally(own: TypedTable, settings: SplittingSettings, seed: int) -> Subset:
    _, train, _ = split_table(own, settings, seed, with_test=len(own.digests) == 1)
    return train


def try_rival_splits(own: TypedTable, train: Subset, seed: int) -> Challenge:
    most = np.clip(MAX_CELLS // len(own.schema.columns), MIN_ROWS, MAX_ROWS)
    looked_at = own.take(in_stretches(len(own.rows), int(most)))
    return Contest(looked_at, train, seed).run(confirm=len(own.digests) > 1)


def tabulate_challenge(challenge: Challenge) -> pd.DataFrame:
    return challenge.table()
