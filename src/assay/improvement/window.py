"""A process window: its ranges, what it is expected to give, and its check on the test rows."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from assay.improvement.estimation import Evidence, Mean
from assay.improvement.factors import MIN_ROWS, Box, have_settings, inside
from assay.improvement.process import Process
from assay.improvement.search import Profile, Surface, whole_box
from assay.statistics.bootstrap import Estimate
from assay.statistics.sample_sizes import parts_for_two_means, parts_for_two_rates
from assay.tables.splitting.subsets import Subset
from assay.thresholds.table import at_defect_rate

MIN_TEST_ROWS = 10
MIN_GAIN = 0.02  # standard deviations of the parts' losses, below which nobody would act
MUCH_UNSUPPORTED = 0.4

Status = Literal["gain", "no effect", "within chance", "confounded", "too few rows", "contradicted"]


@dataclass(frozen=True)
class Forecast:
    """Today's mean loss beside the window's."""

    today: float
    expected: Estimate

    @property
    def gain(self) -> float:
        return self.today - self.expected.value


@dataclass(frozen=True)
class HoldoutCheck:
    """The test rows that happen to lie inside."""

    rows: int
    uses: int  # this one included
    # A handful gives none of these.
    inside: Estimate | None = None
    predicted: float = math.nan  # for those very rows
    overall: float = math.nan  # on all test rows


@dataclass(frozen=True)
class Window:
    process: Process
    status: Status
    box: Box  # the whole range of each factor, unless there is a gain
    profiles: list[Profile]
    today: Estimate
    # Of the best window that was found, whether or not its gain holds.
    expected: Estimate | None = None
    loss: Forecast | None = None
    evidence: Evidence | None = None
    check: HoldoutCheck | None = None

    @property
    def has_gain(self) -> bool:
        return self.status == "gain"

    @property
    def ranges(self) -> dict[str, list[float] | list[str]]:
        pairs = zip(self.process.factors, self.box, strict=True)
        return {each.column.name: each.range_of(chosen) for each, chosen in pairs if self.has_gain}

    @property
    def trial_settings(self) -> dict[str, float | str]:
        """The best of the chosen levels, or the round number nearest to the middle of a range."""
        settings: dict[str, float | str] = {}
        for factor, chosen, profile in zip(
            self.process.factors, self.box, self.profiles, strict=True
        ):
            if factor.column.levels:
                code = factor.lows[chosen][profile.sure_gains[chosen].argmax()]
                settings[factor.column.name] = factor.column.show(code)
            else:
                edges = np.union1d(factor.lows[chosen], factor.highs[chosen])
                middle = (edges[0] + edges[-1]) / 2
                settings[factor.column.name] = float(edges[np.abs(edges - middle).argmin()])
        return settings

    def confirmation_parts(self, defect_rate: float | None) -> int:
        """In each of two arms."""
        assert self.loss and self.evidence
        if self.process.goal.loss.is_share:
            rates = np.array([self.loss.today, self.loss.expected.value])
            return parts_for_two_rates(*at_defect_rate(rates, rates[0], defect_rate))
        losses = self.process.losses
        variance = (losses.var() + losses[self.evidence.is_inside].var()) / 2
        return parts_for_two_means(self.loss.gain, variance)


def estimate_window(surface: Surface, box: Box) -> Window:
    process = surface.process
    goal, y, units = process.goal, process.rows.table.y, process.rows.units
    today = Mean.of(goal.shown.observed(y), units).estimate(is_share=goal.shown.is_share)
    is_inside = inside(process.factors, box, process.x)
    if is_inside.sum() < MIN_ROWS or not process.losses.std():
        return _without_a_gain(surface, "too few rows", today)
    if all(chosen.all() for chosen in box) and not any(each.bounds for each in process.factors):
        return _without_a_gain(surface, "no effect", today)

    evidence = Evidence.gather(process, box)
    loss = Forecast(float(process.losses.mean()), evidence.expected(goal.loss))
    if loss.gain < MIN_GAIN * process.losses.std():
        window = _without_a_gain(surface, "no effect", today)
    elif loss.expected.high >= loss.today:
        is_confounded = evidence.is_unsupported.mean() > MUCH_UNSUPPORTED
        window = _without_a_gain(surface, "confounded" if is_confounded else "within chance", today)
    else:
        window = Window(process, "gain", box, _profiles(surface, box), today)
    return replace(window, expected=evidence.expected(goal.shown), loss=loss, evidence=evidence)


def _profiles(surface: Surface, box: Box) -> list[Profile]:
    return [surface.profile(box, place) for place in range(len(box))]


def _without_a_gain(surface: Surface, status: Status, today: Estimate) -> Window:
    box = whole_box(surface.process.factors)
    return Window(surface.process, status, box, _profiles(surface, box), today)


def checked_on(window: Window, test: Subset, uses: int) -> Window:
    """The gain is withdrawn if the test rows inside show none, or clearly under half of it."""
    assert window.loss
    process, goal, y = window.process, window.process.goal, test.table.y
    rows = inside(process.factors, window.box, test.table.x)
    if rows.sum() < MIN_TEST_ROWS:
        return replace(window, check=HoldoutCheck(int(rows.sum()), uses))
    predictions, units = process.model.predictions(test.table.x[rows]), test.units[rows]
    shown, loss = (
        Mean.of(quantity.observed(y[rows]), units).estimate(is_share=quantity.is_share)
        for quantity in (goal.shown, goal.loss)
    )
    check = HoldoutCheck(
        rows=int(rows.sum()),
        uses=uses,
        inside=shown,
        predicted=float(goal.shown.expected(predictions).mean()),
        overall=float(goal.shown.observed(y[have_settings(process.factors, test.table.x)]).mean()),
    )
    foretold = max(goal.loss.expected(predictions).mean(), window.loss.expected.value)
    shows_none = check.rows >= MIN_ROWS and loss.value > foretold + window.loss.gain
    is_contradicted = shows_none or loss.low > foretold + window.loss.gain / 2
    return replace(window, check=check, status="contradicted" if is_contradicted else "gain")
