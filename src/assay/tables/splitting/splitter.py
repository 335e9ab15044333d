"""The split table: where every row goes, decided once."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from assay.errors import AssayError
from assay.parameters.sections import SplittingSettings
from assay.tables.findings import Finding
from assay.tables.limits import MIN_ROWS
from assay.tables.splitting import scope
from assay.tables.splitting import units as unit_rules
from assay.tables.splitting.assignment import assign_at_random, assign_by_time
from assay.tables.splitting.structure import Structure
from assay.tables.splitting.subsets import NEVER, NO_LABEL, Split, Subset
from assay.tables.typing.cells import as_category
from assay.tables.typing.typed_table import TypedTable
from assay.tasks.regression import quartile_numbers
from assay.text.names import find_column

SINGLE_VALIDATION_ABOVE = 60_000
TEST_SHARE, TEST_SHARE_BESIDE_ONE_VALIDATION = 0.2, 0.15
# Of each of two crossed groupings. That leaves an eighth of the rows to test on.
CROSSED_TEST_SHARE = 0.35
FOLDS = 5
SMALL_TABLE_ROWS, SMALL_TABLE_ROWS_WITH_CURVES = 2500, 300
MAX_LEVELS_TO_STRATIFY = 10  # a numeric column with more is stratified by quartile
# Under a time split, this share of the training rows is only ever learned from.
WARM_UP = 0.4
MAX_LOST_TO_BOUNDARIES = 0.2


def split_table(
    typed: TypedTable,
    settings: SplittingSettings,
    seed: int,
    structure: Structure | None = None,
    *,
    with_test: bool = True,
) -> tuple[Split, Subset, Subset]:
    structure = structure or Structure.of(typed)
    if settings.strategy == "grouped" and structure.groups is None:
        raise AssayError(f"--split grouped needs a column of {typed.name}. Name it with --group.")

    def run(strategy: str) -> tuple[Split, Subset, Subset]:
        return _Splitter(typed, structure, settings, seed, with_test).run(strategy)

    if settings.strategy != "auto":
        return run(settings.strategy)
    fallback = "stratified" if structure.groups is None else "grouped"
    if structure.moments is None:
        return run(fallback)
    try:
        return run("time")
    except _TimeOrderError as reason:
        decision, train, test = run(fallback)
        message = (
            f"{reason.cause} The split ignores time order, so its figures may flatter a process "
            "that drifts. Check the model on newer rows with `assay monitor`."
        )
        time = [typed.schema.time] if typed.schema.time else []
        findings = [*decision.findings, Finding("time_order_given_up", message, time)]
        return replace(decision, findings=findings), train, test


class _Shares(NamedTuple):
    only_learned_from: float
    folds: list[float]
    test: float


class _TimeOrderError(AssayError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} Use --split grouped or --split stratified, or add rows.")
        self.cause = cause


class _Splitter:
    def __init__(
        self,
        typed: TypedTable,
        structure: Structure,
        settings: SplittingSettings,
        seed: int,
        with_test: bool,
    ) -> None:
        self.typed, self.structure, self.settings, self.seed = typed, structure, settings, seed
        count = len(typed.rows)
        self.given_test = np.arange(count) >= (typed.first_test_row or count)
        self.holds_out = with_test and not self.given_test.any()
        self.is_test = self.given_test.copy()
        self.fold = np.full(count, NEVER)
        self.reason = np.where(np.isnan(typed.y), NO_LABEL, "").astype(object)
        self.findings: list[Finding] = []
        self.copies = self.units = unit_rules.copy_units(typed.x)

    def run(self, strategy: str) -> tuple[Split, Subset, Subset]:
        ordered = strategy == "time"
        method = self._form_units(strategy)
        self._exclude_what_the_test_table_holds()
        if method == "stratified" and self.settings.strategy == "auto" and self._block_neighbours():
            method = "blocks of neighbouring rows"
        order = self._by_time() if ordered else self._at_random()
        if self.structure.crossed is not None and self.holds_out:
            self._hold_out_crossed(self.structure.crossed)

        kept = self.reason == ""
        train = order[kept[order] & ~self.is_test[order]]
        test = np.flatnonzero(kept & self.is_test)
        self.fold[~kept] = NEVER
        validates = self.fold != NEVER
        # A period can be empty, so the folds are numbered again.
        self.fold[validates] = np.unique(self.fold[validates], return_inverse=True)[1]
        self._check(train, test, ordered)
        if ordered:
            self._join_into_periods(train, test)
        table = pd.DataFrame(
            {
                "row": np.arange(len(kept)),
                "part": np.where(kept, np.where(self.is_test, "test", "train"), "excluded"),
                "reason": pd.Series(self.reason, dtype="str"),
                "fold": pd.Series(self.fold, dtype="Int64").where(validates),
            }
        )
        whole = Subset(self.typed, self.units, self.fold, ordered)
        structure = replace(self.structure, moments=self._moments()) if ordered else self.structure
        if self.given_test.any() and self.structure.moments is None:
            structure = self.structure
        stands_for = ""
        if len(test):
            stands_for = scope.describe(structure, train, test, is_given=not self.holds_out)
        return Split(table, method, self.findings, stands_for), whole.take(train), whole.take(test)

    def _form_units(self, strategy: str) -> str:
        """Decide which rows stay together, and name the method."""
        if self.structure.groups is not None and strategy != "stratified":
            self.units = unit_rules.group_units(self.structure.groups, self.copies)
            return "time, with groups kept whole" if strategy == "time" else strategy
        if self.typed.schema.time and strategy == "time":
            # A whole row includes its moment, and rows of one moment are never parted.
            self.units = np.arange(len(self.units))
        return strategy

    def _open_rows(self) -> np.ndarray:
        return np.flatnonzero((self.reason == "") & ~self.given_test)

    def _shares(self, rows: np.ndarray, ordered: bool) -> _Shares:
        settings = self.settings
        large = (1 - TEST_SHARE) * len(rows) > SINGLE_VALIDATION_ABOVE
        single = settings.validation == "single" or (
            settings.validation == "auto" and large and not settings.folds
        )
        test = settings.test_size or (TEST_SHARE_BESIDE_ONE_VALIDATION if single else TEST_SHARE)
        if self.structure.crossed is not None:
            test = max(test, CROSSED_TEST_SHARE)
        if not self.holds_out:
            test = 0.0
        if single:
            return _Shares(1 - test - settings.validation_size, [settings.validation_size], test)

        most = SMALL_TABLE_ROWS_WITH_CURVES if self.typed.schema.curves else SMALL_TABLE_ROWS
        small = len(rows) * (1 - test) <= most and not ordered
        folds = settings.folds or (self.typed.schema.task.small_table_folds if small else FOLDS)
        warm_up = WARM_UP * (1 - test) if ordered else 0.0
        # Every part needs a unit of its own.
        units_for_folds = len(pd.unique(self.units[rows])) - np.count_nonzero([test, warm_up])
        folds = max(2, min(folds, int(units_for_folds)))
        return _Shares(warm_up, [(1 - test - warm_up) / folds] * folds, test)

    def _at_random(self) -> np.ndarray:
        rows = self._open_rows()
        shares = self._shares(rows, ordered=False)
        test_part = len(shares.folds)
        parts = {
            NEVER: shares.only_learned_from,
            **dict(enumerate(shares.folds)),
            test_part: shares.test,
        }
        parts = {part: share for part, share in parts.items() if share}
        units = len(pd.unique(self.units[rows]))
        if units < len(parts):
            what = self.structure.group_words or "different rows"
            raise AssayError(
                f"{self.typed.name} has only {units} {what}, and a split needs {len(parts)}. "
                "Add rows, or use --split stratified if new groups are not the question."
            )
        assigned = assign_at_random(
            self.units[rows], self._strata(rows), list(parts.values()), self.seed
        )
        self._assign(rows, np.array(list(parts))[assigned.parts], test_part)
        return rows[assigned.order]

    def _by_time(self) -> np.ndarray:
        moments = self._moments()
        undated = np.isnan(moments) & (self.reason == "") & ~self.given_test
        self.reason[undated] = "no time"
        rows = self._open_rows()
        if not len(rows):
            raise _TimeOrderError(f"No labelled row has a time in {self.structure.order_words}.")
        shares = self._shares(rows, ordered=True)
        in_order = [shares.only_learned_from, *shares.folds]
        if shares.test:
            in_order.append(shares.test)
        periods, lost = assign_by_time(moments[rows], self.units[rows], in_order)
        lost_share = (lost.sum() + undated.sum()) / (len(rows) + undated.sum())
        if self.settings.strategy == "auto" and lost_share > MAX_LOST_TO_BOUNDARIES:
            raise _TimeOrderError(
                f"A split by time would lose {lost_share:.0%} of the rows, which have no time or "
                "belong to groups that span several periods."
            )
        self.reason[rows[lost]] = "its group lies mostly in another period"
        self._assign(rows, periods + NEVER, test_part=len(shares.folds))
        return rows[np.argsort(moments[rows], kind="stable")]

    def _moments(self) -> np.ndarray:
        moments = self.structure.moments
        return np.arange(len(self.fold), dtype=float) if moments is None else moments

    def _hold_out_crossed(self, crossed: np.ndarray) -> None:
        """A test row must be new in both groupings. One that is new in only one is left out."""
        units = unit_rules.group_units(crossed, self.copies)
        shares = [1 - CROSSED_TEST_SHARE, CROSSED_TEST_SHARE]
        is_new = assign_at_random(units, np.zeros(len(units)), shares, self.seed).parts == 1
        self.reason[(is_new != self.is_test) & (self.reason == "")] = (
            "it shares a group with a test row"
        )

    def _assign(self, rows: np.ndarray, parts: np.ndarray, test_part: int) -> None:
        self.is_test[rows] = parts == test_part
        self.fold[rows] = np.where(parts == test_part, NEVER, parts)

    def _strata(self, rows: np.ndarray) -> np.ndarray:
        keys = [np.zeros(len(rows))]
        if self.settings.stratify_on_target:
            keys.append(self.typed.schema.task.strata(self.typed.y[rows]))
        for name in self.settings.stratify_on:
            header = find_column(name, self.typed.rows.columns, self.typed.name, "stratify_on")
            column = self.typed.rows[header].iloc[rows]
            if column.dtype.kind == "f" and column.nunique() > MAX_LEVELS_TO_STRATIFY:
                keys.append(quartile_numbers(column.to_numpy()))
            else:
                keys.append(as_category(column).cat.codes)
        combinations = pd.DataFrame(np.column_stack(keys))
        return combinations.groupby(list(combinations)).ngroup().to_numpy()

    def _exclude_what_the_test_table_holds(self) -> None:
        if not self.given_test.any():
            return
        for units, what in [(self.copies, "a copy"), (self.units, "in a group")]:
            rows = self._open_rows()
            shared = rows[np.isin(units[rows], units[self.given_test])]
            if not len(shared):
                continue
            counted = f"{len(shared):,} of {len(rows):,} training rows are {what} of a test row"
            if len(rows) - len(shared) < MIN_ROWS and units is self.copies:
                raise AssayError(f"{counted}. Give --test other rows, or leave it out.")
            if units is self.copies or len(shared) <= MAX_LOST_TO_BOUNDARIES * len(rows):
                self.reason[shared] = f"{what} of a test row"
                outcome = "They were left out of training. Keep the two tables apart."
            else:
                outcome = "So the test says nothing about new groups. Test on whole groups."
            self.findings.append(Finding("shared_with_test", f"{counted}. {outcome}"))

    def _block_neighbours(self) -> bool:
        rows = self._open_rows()
        first = rows[: unit_rules.NEIGHBOUR_ROWS]
        classes = self.typed.schema.task.class_numbers(self.typed.y[first])
        likeness = unit_rules.neighbour_likeness(self.typed.x[first], classes)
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
        self.units[train] = unit_rules.periods(self.units[train])
        self.units[test] = unit_rules.periods(self.units[test])

    def _check(self, train: np.ndarray, test: np.ndarray, ordered: bool) -> None:
        y, target = self.typed.y, self.typed.schema.target.name
        validated = train[self.fold[train] != NEVER]
        parts = {"training rows": train, "validation rows": validated}
        if ordered:
            parts["earliest rows"] = train[self.fold[train] == NEVER]
        if self.holds_out or (self.given_test.any() and not len(test)):
            parts["test rows"] = test
        for name, rows in parts.items():
            # The earliest rows are only learned from, so one outcome is enough there.
            needed = 1 if name == "earliest rows" else 2
            if len(np.unique(y[rows])) >= needed:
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
