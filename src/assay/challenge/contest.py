"""Trying the likeliest rivals, the worst first, until the probe's skill falls no further."""

from dataclasses import replace

import numpy as np
import pandas as pd

from assay.challenge.layouts import Layout, are_the_same, spans_periods
from assay.challenge.probe import Errors, Probe
from assay.challenge.rivals import Rival, fault_rows
from assay.challenge.screening import Screen
from assay.challenge.suggestions import MAX_TWIN_COLUMNS, Suggestion, Suggestions
from assay.challenge.trials import Challenge, Trial
from assay.challenge.twins import has_twins, lie_in_pairs
from assay.tables.splitting.subsets import Subset
from assay.tables.splitting.units import group_units
from assay.tables.typing.typed_table import TypedTable

MAX_UPHELD = 4
# The outcomes are already known to be alike beyond chance, so the fall itself needs less proof.
MIN_Z = 2.0
# It matters if the error grows by this much of the variance, or doubles. Holding out a real
# quantity's values costs a little skill in any table, so there it takes more.
MIN_FALL, MIN_FALL_OF_QUANTITIES = 0.02, 0.05
SIMILAR_FALL = 0.7
# Where the outcomes go so clearly with a label or a clock, a stronger model will learn it by heart.
CLEAR_Z = 3.5
SIGNATURE_SIZES, MIN_SIGNATURE_SKILL = (3, 2), 0.05
NEIGHBOURS_IN_A_SAMPLE = 30
MIN_FAULTS = 15


class Contest:
    """`table` has the user's rows in their order. Outcomes are weighed only in `train`'s."""

    def __init__(self, table: TypedTable, train: Subset, seed: int) -> None:
        self.suggestions, self.schema = Suggestions(table), table.schema
        self.rows = np.flatnonzero(table.rows.index.isin(train.table.rows.index))
        training = table.take(self.rows)
        self.probe = Probe(training, seed)
        equipment = [codes[self.rows] for codes in self.suggestions.equipment()]
        self.screen = Screen(training, self.probe, equipment)
        self.layout = Layout.of(train, training)
        self.trials: list[Trial] = []

    def run(self, *, confirm: bool) -> Challenge:
        found = self.suggestions
        rivals = self._in_training(
            [
                *found.groupings(),
                *found.close_rows(found.measured),
                *found.orders(self.screen.table.y),
            ]
        )
        rivals += self._retested_faults()
        confirmed = self._confirm(rivals) if confirm else []
        upheld = self._uphold(rivals)
        upheld += self._uphold(self._signatures())
        return Challenge(self.trials, upheld, confirmed)

    def _in_training(self, rivals: list[Suggestion]) -> list[Suggestion]:
        return [replace(each, keys=each.keys[self.rows]) for each in rivals]

    def _retested_faults(self) -> list[Suggestion]:
        """Often only failed parts are measured again. Among faults alone, their twins stand out."""
        training, names = self.screen.table, self.suggestions.measured[:MAX_TWIN_COLUMNS]
        values, faults = training.rows[names].to_numpy(float), fault_rows(training)
        if len(names) < 2 or not MIN_FAULTS <= len(faults) <= len(values) / 3:
            return []
        if not (lie_in_pairs(values, faults) and has_twins(values[faults])):
            return []
        rival = Rival("fault_twins", names)
        return [Suggestion(rival, rival.keys(training))]

    def _confirm(self, rivals: list[Suggestion]) -> list[Trial]:
        """Try the split's own group and time against a plain random split."""
        roles = {"values": self.schema.name_of("group"), "order": self.schema.time}
        own = [each for each in rivals if each.rival.columns == [roles.get(each.rival.kind)]]
        plain = Layout(np.arange(len(self.rows)))
        trials = [self._try(each, plain) for each in self.screen.likeliest(own, plain)]
        return [trial for trial in trials if trial.falls]

    def _uphold(self, rivals: list[Suggestion]) -> list[Trial]:
        upheld: list[Trial] = []
        while len(upheld) < MAX_UPHELD:
            tried = {
                each: self._try_crossed(each, rivals)
                if self.layout.is_crossed_by(each)
                else self._try(each, self.layout)
                for each in self.screen.likeliest(rivals, self.layout)
            }
            self.trials += tried.values()
            if not (fallen := {each: trial for each, trial in tried.items() if trial.falls}):
                break
            worst = _worst(fallen)
            upheld.append(fallen[worst])
            if not fallen[worst].is_crossed:
                self.layout = self.layout.respecting(worst)
            settled = [worst, *(each for each in tried if each not in fallen)]
            rivals = [
                each for each in rivals if not any(are_the_same(each, done) for done in settled)
            ]
        return upheld

    def _signatures(self) -> list[Suggestion]:
        """Lots may show in only the few columns that the probe leans on."""
        # The leading features of a curve are one signal several times over, and always cluster.
        own = [name for name in self.probe.numbers if name in self.suggestions.own]
        measured = [name for name in own if self.suggestions.is_continuous(name)]
        sizes = [size for size in SIGNATURE_SIZES if size < len(measured)]
        if not sizes:
            return []
        errors = self.probe.errors(self.probe.sample(self.layout.units), self.layout)
        if errors.skill < MIN_SIGNATURE_SKILL:
            return []
        importance = dict(zip(self.probe.numbers, errors.importance, strict=True))
        leading = sorted(measured, key=lambda name: -importance[name])
        return self._in_training(
            [each for size in sizes for each in self.suggestions.close_rows(leading[:size])]
        )

    def _try(self, each: Suggestion, usual: Layout) -> Trial:
        strict = usual.respecting(each)
        together = strict.units if usual.blocks is None else usual.blocks
        if each.rival.is_order:
            places = pd.Series(each.keys).rank(method="first", na_option="top")
            together = places.to_numpy(int) // NEIGHBOURS_IN_A_SAMPLE
        rows = self.probe.sample(together)
        return self._trial(
            each, usual, self.probe.errors(rows, usual), self.probe.errors(rows, strict)
        )

    def _try_crossed(self, each: Suggestion, rivals: list[Suggestion]) -> Trial:
        """Against shuffled groups, which cost the probe as many rows to learn from."""
        probe, layout = self.probe, self.layout
        groups = group_units(each.keys, np.arange(len(each.keys)))
        rows, shuffled = probe.sample(groups), np.random.default_rng(0).permutation(groups)
        strict = probe.crossed_errors(rows, layout, groups)
        trial = self._trial(each, layout, probe.crossed_errors(rows, layout, shuffled), strict)
        if not _is_a_label(trial.rival, trial.is_feature):
            return replace(trial, is_crossed=True)
        if not trial.falls:
            # These folds are small. That a label misleads may have been shown on larger ones.
            trial = next(
                (old for old in self.trials if old.rival == each.rival and old.falls), trial
            )
        shows_elsewhere = trial.falls and (
            any(other is not each and are_the_same(each, other) for other in rivals)
            or _falls(
                probe.crossed_errors(rows, layout, shuffled, without=each.rival.column), strict
            )
        )
        return replace(trial, is_crossed=True, binds=shows_elsewhere)

    def _trial(self, each: Suggestion, layout: Layout, usual: Errors, strict: Errors) -> Trial:
        rival, is_feature = each.rival, self.screen.is_a_quantity(each)
        is_plain = rival.is_order or _is_a_label(rival, is_feature)
        falls = _falls(usual, strict, MIN_FALL if is_plain else MIN_FALL_OF_QUANTITIES)
        fall = usual.skill - strict.skill
        is_learned = rival.column in (
            self.probe.numbers if rival.is_order else self.probe.categories
        )
        is_suspect = (is_learned and fall > 0) or (
            rival.is_order and fall >= MIN_FALL_OF_QUANTITIES
        )
        if not falls and is_suspect and not each.is_doubtful:
            falls = self.screen.likeness(each, layout).is_beyond(CLEAR_Z)
        return Trial(rival, usual.skill, strict.skill, falls, is_feature=is_feature)


def _is_a_label(rival: Rival, is_feature: bool) -> bool:
    return rival.kind == "serial" or (rival.column is not None and not is_feature)


def _falls(usual: Errors, strict: Errors, least: float = MIN_FALL) -> bool:
    growth = strict.by_row - usual.by_row
    is_beyond_chance = growth.mean() > MIN_Z * growth.std() / np.sqrt(len(growth))
    return bool(is_beyond_chance and growth.mean() >= min(least, usual.by_row.mean()))


def _worst(fallen: dict[Suggestion, Trial]) -> Suggestion:
    """Of rivals with a similar fall, the plainest to explain and the cheapest to respect."""
    deepest = max(trial.fall for trial in fallen.values())
    close = [each for each, trial in fallen.items() if trial.fall >= SIMILAR_FALL * deepest]
    orders = [each for each in close if each.rival.is_order]

    def preference(each: Suggestion) -> tuple[bool, bool, bool, float]:
        trial, is_grouping = fallen[each], not each.rival.is_order
        # A drifting sensor's values group the rows too, but only because it drifts.
        is_a_symptom = is_grouping and any(spans_periods(each.keys, order.keys) for order in orders)
        return not is_a_symptom, is_grouping, _is_a_label(trial.rival, trial.is_feature), trial.fall

    return max(close, key=preference)
