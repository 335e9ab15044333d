from itertools import pairwise

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from assay.signals.history import WORDS, HistoryFeatures, Log, Term
from assay.signals.memory import Memory

HISTORY = HistoryFeatures(
    unit="machine",
    time="at",
    usual_paces=[0.4, 0.8],
    longest_step=5,
    columns=["a", "b"],
    terms=[
        *(Term(kind, span) for kind in WORDS for span in (2, 8)),
        Term("lag", 11, [1]),
        Term("mean", 2, offset=3),
    ],
)
seeds = st.integers(0, 10**6)


def random_log(seed, rows=300):
    """Three machines in turn, with ties, pauses, gaps and rows that have no time."""
    random = np.random.default_rng(seed)
    moments = np.cumsum(random.choice([0, 0.2, 20], rows, p=[0.1, 0.895, 0.005]))
    moments[random.random(rows) < 0.01] = np.nan
    values = random.normal(1e6, 1, (rows, 2))
    values[random.random(values.shape) < 0.05] = np.nan
    return Log.of(random.choice(list("ABC"), rows).astype(object), moments, values)


def feature(name, log):
    return HISTORY(log)[:, [each.name for each in HISTORY.details].index(name)]


@given(seeds, st.integers(1, 299))
def test_changing_later_rows_changes_no_earlier_feature(seed, first_changed):
    log = random_log(seed)
    values = log.values.copy()
    values[first_changed:] = 1e30
    changed = HISTORY(log._replace(values=values))
    np.testing.assert_array_equal(changed[:first_changed], HISTORY(log)[:first_changed])


@given(seeds, st.sets(st.integers(0, 300), max_size=8))
def test_a_stream_of_chunks_gives_the_features_of_one_piece(seed, cuts):
    log, memory = random_log(seed), Memory(HISTORY)
    chunks = [np.arange(*ends) for ends in pairwise([0, *sorted(cuts), 300])]
    streamed = np.vstack([memory(log.take(rows)) for rows in chunks])
    np.testing.assert_array_equal(streamed, HISTORY(log))
    assert len(memory.kept.units) <= 3 * (32 + HISTORY.rows_needed)


@given(seeds)
def test_other_units_and_rows_before_a_pause_count_for_nothing(seed):
    log = random_log(seed)
    log = log._replace(moments=log.moments + 100 * (np.arange(300) >= 120))
    own = np.flatnonzero((log.units == "A") & (np.arange(300) >= 120))
    np.testing.assert_array_equal(HISTORY(log.take(own)), HISTORY(log)[own])


def test_the_order_of_the_file_does_not_matter_and_windows_are_those_of_pandas():
    values = pd.Series(np.random.default_rng(0).normal(size=100)).mask(lambda each: each > 1.5)
    order = np.random.default_rng(1).permutation(100)
    log = Log.of(np.zeros(100), np.arange(100) / 2, np.column_stack([values, values])).take(order)
    window = values.rolling(8, min_periods=1)
    for name, expected in {
        "a, mean of the last 8 rows": window.mean(),
        "a, spread of the last 8 rows": window.std(ddof=0),
        "b, 11 rows earlier": values.shift(11, fill_value=values[0]),
        "earlier rows": pd.Series(np.arange(100).clip(max=11)),
    }.items():
        np.testing.assert_allclose(feature(name, log), expected[order], atol=1e-6, err_msg=name)


def test_a_file_with_its_newest_row_first_gives_the_same_features():
    log = random_log(0)
    backwards = Log.of(log.units[::-1], log.moments[::-1], log.values[::-1])
    np.testing.assert_array_equal(HISTORY(backwards)[::-1], HISTORY(log))
