"""Which columns a row remembers, how far back, and in what form."""

from dataclasses import replace

import numpy as np
import pandas as pd

from assay.errors import AssayError
from assay.learning.history.delays import Delays, at_delays, find_delays, steady_delays
from assay.learning.history.order import check_has_an_order
from assay.learning.history.probe import errors_with
from assay.learning.history.sample import LogSample, longest_step
from assay.signals.history import START_ROWS, HistoryFeatures, Log, Runs, Term
from assay.tables.correlations import correlations
from assay.tables.linking.describing import whole_log
from assay.tables.splitting.subsets import Subset
from assay.tables.typing.schema import CLOCK_OF
from assay.tables.typing.typed_table import TypedTable

SAMPLE_ROWS = 12_000
SPANS = (4, 16, 64, 256)
# Each column brings up to about forty features. These bound the memory of a long log.
MAX_COLUMNS, MIN_COLUMNS, MAX_CELLS = 24, 3, 4_000_000
MIN_RUNS = 8  # with fewer, the change since the start only tells the time
WORTH_IT = 0.98  # more history must leave at most this share of the error
WORTH_MANY_MORE = 0.93  # networks and kernels lose more to idle features than the probe does
PAYS = 0.95  # of the error without any
MANY_SHORT, RARE, RARE_PACE = 0.1, 0.01, 0.002  # shares of the rows
OTHER_PACE = 1.4


def movements(span: int) -> list[Term]:
    """Differences, not levels: a long mean would let the model recognise the unit or the week."""
    spans = [2**power for power in range(1, 9) if 2**power <= span]
    return [
        *(Term("trend", each) for each in spans),
        *(Term("departure", each) for each in spans if each in SPANS),
        *(Term("spread", each) for each in spans if each in (8, 32, 128) or each == span == 4),
    ]


def levels(span: int) -> list[Term]:
    lags = [Term("lag", rows) for rows in (1, 2, 3, 4, 6, 8) if rows <= span]
    return lags + [Term("mean", each) for each in SPANS if each <= span]


def slow_wear(span: int) -> list[Term]:
    return [Term("mean", 4), Term("trend", span)]


SINCE_THE_START = Term("since start", 16)


def with_candidate_columns(train: Subset, unit: str | None) -> HistoryFeatures:
    schema = train.table.schema
    columns = [
        column.name
        for column in schema.features
        if column.kind == "number" and column.name not in (schema.time, unit)
    ]
    clocks = [each.name for each in schema.columns if each.reason == CLOCK_OF.format(schema.time)]
    return HistoryFeatures(unit, schema.time, next(iter(clocks), None), columns=columns)


def most_telling(sample: LogSample, most: int) -> np.ndarray:
    """The indices of the columns that go with the target most clearly, at any delay."""
    count = sample.log.values.shape[1]
    if count <= most:
        return np.arange(count)
    rows = sample.folds[0].train
    at_once = np.abs(correlations(sample.log.values[rows], sample.targets[rows])).max(axis=1)
    # A slow drift leaves no mark on the steps from row to row.
    by_levels = pd.Series(at_once).rank()
    by_steps = pd.Series(find_delays(sample, rows).evidence).rank()
    return np.sort(np.argsort(-np.maximum(by_levels, by_steps + 0.5).to_numpy())[:most])


def choose_history(typed: TypedTable, train: Subset, unit: str | None) -> HistoryFeatures:
    history = with_candidate_columns(train, unit)
    if not history.columns:
        raise AssayError(f"{typed.name} has no measurement to remember. Leave out --history.")
    log = whole_log(typed, train.table.schema, history)
    own, _ = history.distinct(log.take(np.arange(typed.first_test_row or len(typed.rows))))
    history = replace(history, longest_step=longest_step(own))
    runs = Runs.of(own, history.longest_step)
    check_has_an_order(typed, history, own, runs)
    sample = LogSample.of(log, train, history, SAMPLE_ROWS)
    chosen = most_telling(
        sample, int(np.clip(MAX_CELLS // len(log.units), MIN_COLUMNS, MAX_COLUMNS))
    )
    sample, columns = sample.with_columns(chosen), [history.columns[index] for index in chosen]

    latest_start = _latest_start(own, is_a_count=_counts(train))
    began_late = own.moments[runs.first_rows] > latest_start
    has_starts = np.count_nonzero(runs.age == START_ROWS) >= MIN_RUNS and began_late.mean() < 0.05
    delays = steady_delays(sample)
    terms, pays = _best_terms(
        sample, delays, np.quantile(runs.age, 0.9), has_starts=bool(has_starts)
    )
    history = replace(history, columns=columns, terms=terms, latest_start=latest_start)
    return replace(
        history,
        pays=pays,
        usual_paces=_usual_paces(history.paces(own, runs)),
        fewest_rows=_fewest_rows(runs.age, history.rows_needed),
        delays={name: int(rows) for name, rows in zip(columns, delays.usual, strict=True) if rows},
    )


def _usual_paces(paces: np.ndarray) -> list[float]:
    if np.isnan(paces).all():
        return [0, np.inf]
    quickest, slowest = np.nanquantile(paces, [RARE_PACE, 1 - RARE_PACE]).tolist()
    return [quickest / OTHER_PACE, slowest * OTHER_PACE]


def _fewest_rows(ages: np.ndarray, needed: int) -> int:
    """A model knows what to make of a short history only if it has learned from many."""
    if np.mean(ages < needed) < MANY_SHORT:
        return needed
    return max(1, int(np.quantile(ages, RARE)))


def _counts(train: Subset) -> bool:
    schema = train.table.schema
    return schema.time is not None and schema.column(schema.time).kind == "number"


def _latest_start(log: Log, *, is_a_count: bool) -> float:
    """Where nearly all units count their time from one value, a later first row is no start."""
    firsts = pd.Series(log.moments).groupby(log.units).min()
    if not is_a_count or len(firsts) < MIN_RUNS:
        return np.inf
    return float(firsts.median()) if np.mean(firsts <= firsts.median()) > 0.9 else np.inf


def _best_terms(
    sample: LogSample, delays: Delays, run_length: float, *, has_starts: bool
) -> tuple[list[Term], bool]:
    """First the span, and then what else is worth its features. Also whether any of it pays."""

    def error(terms: list[Term]) -> float:
        return float(errors_with(sample, terms, with_trees=True).mean())

    # A clear delay is always taken. An effect that only lingers has to earn its features.
    lags = at_delays(delays)
    always, alone = [term for term in lags if delays.usual[term.columns].all()], error([])
    usual, other = movements, levels
    if has_starts and error([SINCE_THE_START]) < WORTH_IT * alone:
        always, usual, other = [*always, SINCE_THE_START], slow_wear, movements
    span, least = SPANS[0], error(always + usual(SPANS[0]))
    for longer in SPANS[1:]:
        fits = longer <= min(run_length, len(sample.labelled) / 10)
        if fits and (missed := error(always + usual(longer))) < WORTH_IT * least:
            span, least = longer, missed
    terms = always + usual(span)
    for more in (lags, other(span)):
        new = [term for term in more if term not in terms]
        if new and (missed := error(terms + new)) < WORTH_MANY_MORE * least:
            terms, least = terms + new, missed
    return terms, least < PAYS * alone
