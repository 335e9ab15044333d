"""The split table: where every row goes, decided once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from assay.errors import AssayError
from assay.parameters import Splitting
from assay.storage import stored
from assay.tables import units as unit_rules
from assay.tables.cells import as_category, group_keys
from assay.tables.dealing import deal, deal_by_time
from assay.tables.findings import Finding
from assay.tables.ingest import TypedTable
from assay.tables.names import find_column

NEVER = -1
SINGLE_VALIDATION_ABOVE = 60_000
# Under a time split, this share of the training rows is only ever learned from.
WARM_UP = 0.4
MOST_LOST_TO_BOUNDARIES = 0.2


@stored
@dataclass(frozen=True, eq=False)
class Part:
    """The training rows or the test rows, with each row's unit and fold."""

    table: TypedTable
    units: np.ndarray
    fold: np.ndarray
    ordered: bool

    @cached_property
    def folds(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return fold_rows(self.fold, self.ordered)

    @cached_property
    def validated(self) -> np.ndarray:
        return np.flatnonzero(self.fold != NEVER)

    def take(self, places: np.ndarray) -> "Part":
        return Part(self.table.take(places), self.units[places], self.fold[places], self.ordered)


def fold_rows(fold: np.ndarray, ordered: bool) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each fold, the rows that its model learns from and the rows that validate it."""
    return [
        (np.flatnonzero(fold < k if ordered else fold != k), np.flatnonzero(fold == k))
        for k in range(fold.max() + 1)
    ]


@stored
@dataclass(frozen=True)
class Split:
    table: pd.DataFrame  # row, part, reason, fold
    method: str
    findings: list[Finding]


def split(typed: TypedTable, settings: Splitting, seed: int) -> tuple[Split, Part, Part]:
    schema = typed.schema
    group, time = schema.name_of("group"), schema.name_of("time")
    if settings.strategy == "grouped" and not group:
        raise AssayError(f"--split grouped needs a column of {typed.name}. Name it with --group.")
    if settings.strategy != "auto":
        return _Splitter(typed, settings, seed).run(settings.strategy)
    fallback = "grouped" if group else "stratified"
    if not time:
        return _Splitter(typed, settings, seed).run(fallback)
    try:
        return _Splitter(typed, settings, seed).run("time")
    except _TimeOrderError as reason:
        decision, train, test = _Splitter(typed, settings, seed).run(fallback)
        message = (
            f"{reason.cause} The split ignores time order, so its figures may flatter a process "
            "that drifts. Check the model on newer rows with `assay monitor`."
        )
        findings = [*decision.findings, Finding("time_order_given_up", message, [time])]
        return replace(decision, findings=findings), train, test


class _TimeOrderError(AssayError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} Use --split grouped or --split stratified, or add rows.")
        self.cause = cause


class _Splitter:
    def __init__(self, typed: TypedTable, settings: Splitting, seed: int) -> None:
        self.typed, self.settings, self.seed = typed, settings, seed
        self.group, self.time = typed.schema.name_of("group"), typed.schema.name_of("time")
        count = len(typed.rows)
        self.given_test = np.arange(count) >= (typed.first_test_row or count)
        self.is_test = self.given_test.copy()
        self.fold = np.full(count, NEVER)
        self.reason = np.where(np.isnan(typed.y), "no label", "").astype(object)
        self.findings: list[Finding] = []
        self.copies = self.units = unit_rules.copy_units(typed.x)

    def run(self, strategy: str) -> tuple[Split, Part, Part]:
        ordered, method = strategy == "time", strategy
        if self.group and strategy != "stratified":
            self.units = unit_rules.group_units(
                group_keys(self.typed.rows[self.group]), self.copies
            )
            method = "time, with groups kept whole" if ordered else method
        elif ordered and self.time:
            # A whole row includes its moment, and rows of one moment are never parted.
            self.units = np.arange(len(self.units))
        self._exclude_what_the_test_table_holds()
        if method == "stratified" and self.settings.strategy == "auto" and self._block_neighbours():
            method = "blocks of neighbouring rows"
        order = self._by_time() if ordered else self._at_random()
        kept = self.reason == ""
        train, test = order[kept[order]], np.flatnonzero(self.is_test & kept)
        train = train[~self.is_test[train]]
        self.fold[~kept] = NEVER
        used = self.fold != NEVER
        self.fold[used] = np.unique(self.fold[used], return_inverse=True)[1]
        self._check(train, test, ordered)
        if ordered:
            self._join_into_periods(train, test)
        table = pd.DataFrame(
            {
                "row": np.arange(len(kept)),
                "part": np.where(kept, np.where(self.is_test, "test", "train"), "excluded"),
                "reason": pd.Series(self.reason, dtype="str"),
                "fold": pd.Series(self.fold, dtype="Int64").where(used),
            }
        )
        whole = Part(self.typed, self.units, self.fold, ordered)
        return Split(table, method, self.findings), whole.take(train), whole.take(test)

    def _open_rows(self) -> np.ndarray:
        return np.flatnonzero((self.reason == "") & ~self.given_test)

    def _shares(self, rows: np.ndarray, ordered: bool) -> tuple[float, float, list[float]]:
        """The shares of rows that are only learned from, that are tested, and of each fold."""
        settings = self.settings
        large = settings.validation == "auto" and 0.8 * len(rows) > SINGLE_VALIDATION_ABOVE
        single = settings.validation == "single" or (large and not settings.folds)
        test = 0.0 if self.given_test.any() else settings.test_size or (0.15 if single else 0.2)
        if single:
            return 1 - test - settings.validation_size, test, [settings.validation_size]
        cheap = len(rows) * (1 - test) <= 2500 and self.typed.schema.task != "multiclass"
        folds = settings.folds or (8 if cheap and not ordered else 5)
        units = len(pd.unique(self.units[rows])) - bool(test) - ordered
        folds = max(2, min(folds, units))
        warm_up = WARM_UP * (1 - test) * ordered
        return warm_up, test, [(1 - test - warm_up) / folds] * folds

    def _at_random(self) -> np.ndarray:
        rows = self._open_rows()
        learned, test, folds = self._shares(rows, ordered=False)
        parts = [(NEVER, learned), *enumerate(folds), (len(folds), test)]
        labels, shares = zip(*(part for part in parts if part[1]), strict=True)
        units = len(pd.unique(self.units[rows]))
        if units < len(shares):
            what = f'groups in "{self.group}"' if self.group else "different rows"
            raise AssayError(
                f"{self.typed.name} has only {units} {what}, and a split needs {len(shares)}. "
                "Add rows, or use --split stratified if new groups are not the question."
            )
        dealt, order = deal(self.units[rows], self._strata(rows), shares, self.seed)
        self._assign(rows, np.array(labels)[dealt], len(folds))
        return rows[order]

    def _by_time(self) -> np.ndarray:
        moments = self._moments()
        undated = np.isnan(moments) & (self.reason == "") & ~self.given_test
        self.reason[undated] = "no time"
        rows = self._open_rows()
        if not len(rows):
            raise _TimeOrderError(f'No labelled row has a time in "{self.time}".')
        warm_up, test, folds = self._shares(rows, ordered=True)
        shares = [warm_up, *folds, *[test] * bool(test)]
        periods, lost = deal_by_time(moments[rows], self.units[rows], shares)
        lost_share = (lost.sum() + undated.sum()) / (len(rows) + undated.sum())
        if self.settings.strategy == "auto" and lost_share > MOST_LOST_TO_BOUNDARIES:
            raise _TimeOrderError(
                f"A split by time would lose {lost_share:.0%} of the rows, which have no time or "
                "belong to groups that span several periods."
            )
        self.reason[rows[lost]] = "its group lies mostly in another period"
        self._assign(rows, periods - 1, len(folds))
        return rows[np.argsort(moments[rows], kind="stable")]

    def _moments(self) -> np.ndarray:
        if self.time is None:
            return np.arange(len(self.fold), dtype=float)
        return self.typed.rows[self.time].rank(method="dense").to_numpy(float)

    def _assign(self, rows: np.ndarray, parts: np.ndarray, test_part: int) -> None:
        self.is_test[rows] = parts == test_part
        self.fold[rows] = np.where(parts == test_part, NEVER, parts)

    def _strata(self, rows: np.ndarray) -> np.ndarray:
        keys = [np.zeros(len(rows))]
        if self.settings.stratify_on_target:
            y = self.typed.y[rows]
            keys.append(_bands(y) if self.typed.schema.task == "regression" else y)
        for name in self.settings.stratify_on:
            headers = self.typed.rows.columns
            column = self.typed.rows[find_column(name, headers, self.typed.name, "stratify_on")]
            column = column.iloc[rows]
            measured = column.dtype.kind == "f" and column.nunique() > 10
            keys.append(_bands(column.to_numpy()) if measured else as_category(column).cat.codes)
        return (
            pd.DataFrame(np.column_stack(keys)).groupby(list(range(len(keys)))).ngroup().to_numpy()
        )

    def _exclude_what_the_test_table_holds(self) -> None:
        if not self.given_test.any():
            return
        for units, what in [(self.copies, "a copy"), (self.units, "in a group")]:
            rows = self._open_rows()
            shared = rows[np.isin(units[rows], units[self.given_test])]
            if not len(shared):
                continue
            counted = f"{len(shared):,} of {len(rows):,} training rows are {what} of a test row"
            if len(rows) - len(shared) < 20 and units is self.copies:
                raise AssayError(f"{counted}. Give --test other rows, or leave it out.")
            if units is self.copies or len(shared) <= MOST_LOST_TO_BOUNDARIES * len(rows):
                self.reason[shared] = f"{what} of a test row"
                outcome = "They were left out of training. Keep the two tables apart."
            else:
                outcome = "So the test says nothing about new groups. Test on whole groups."
            self.findings.append(Finding("shared_with_test", f"{counted}. {outcome}"))

    def _block_neighbours(self) -> bool:
        rows, schema = self._open_rows(), self.typed.schema
        y = self.typed.y[rows]
        strata = np.zeros(len(y)) if schema.task == "regression" else y
        likeness = unit_rules.neighbour_likeness(self.typed.x[rows[:20_000]], strata)
        if likeness >= unit_rules.ALIKE_BELOW:
            return False
        size = len(rows) // unit_rules.NEIGHBOUR_BLOCKS
        self.units = unit_rules.blocks(self.copies, size)
        message = (
            f"In many columns, consecutive rows differ only {likeness:.0%} as much as any two, as "
            f"in a log, so a random split would flatter. Blocks of {size} neighbours were kept "
            "together. If the file is in order of time, --split time is stricter."
        )
        self.findings.append(Finding("similar_neighbours", message))
        return True

    def _join_into_periods(self, train: np.ndarray, test: np.ndarray) -> None:
        """Rows close in time are alike, so intervals and promises count periods, not rows."""
        test = test[np.argsort(self._moments()[test], kind="stable")]
        self.units = self.units.copy()
        self.units[train] = unit_rules.blocks(self.units[train], np.sqrt(len(train)) / 2)
        self.units[test] = unit_rules.blocks(self.units[test], np.sqrt(len(test)) / 2)

    def _check(self, train: np.ndarray, test: np.ndarray, ordered: bool) -> None:
        y, target = self.typed.y, self.typed.schema.target.name
        validated = train[self.fold[train] != NEVER]
        parts = {"training rows": train, "validation rows": validated}
        if ordered:
            parts["earliest rows"] = train[self.fold[train] == NEVER]
        if not self.given_test.any() or not len(test):
            parts["test rows"] = test
        for name, rows in parts.items():
            if len(np.unique(y[rows])) > (name != "earliest rows"):
                continue
            if ordered:
                raise _TimeOrderError(
                    f'Split by time, the {name} hold fewer than two values of "{target}".'
                )
            raise AssayError(
                f'The {name} of {self.typed.name} would hold fewer than two values of "{target}": '
                "one outcome is too rare, or lies in too few groups. Add rows with that outcome, "
                "or change --split or --test."
            )


def _bands(values: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.nanquantile(values, [0.25, 0.5, 0.75]), values)
