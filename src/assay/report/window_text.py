"""A process window in figures and sentences, for the terminal, the page and window.json."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from assay.improvement.window import Window
from assay.report.headline import Card
from assay.report.window_tables import ranges_table, trial_table
from assay.statistics.bootstrap import Estimate
from assay.text.wording import counted, figure, listed, percent, plural, resolved
from assay.thresholds.table import at_defect_rate

NOTABLY_UNSUPPORTED = 0.1


class WindowText:
    def __init__(self, window: Window) -> None:
        self.window, self.process, self.goal = window, window.process, window.process.goal
        self.model = self.process.model
        self.unit = (
            self.model.settings.values["evaluation"]["unit"] if self.model.settings else "part"
        )
        self.today = self._in_production(window.today)
        self.expected = window.expected and self._in_production(window.expected)
        self.test = window.check
        if (check := window.check) and check.inside:
            self.test = replace(
                check,
                inside=self._in_production(check.inside),
                predicted=self._at_given_rate(check.predicted),
                overall=self._at_given_rate(check.overall),
            )

    @property
    def given_rate(self) -> float | None:
        point = self.model.operating_point
        return point.given_rate if point and self.goal.shown.is_share else None

    def _at_given_rate(self, value: float) -> float:
        return float(at_defect_rate(value, self.window.today.value, self.given_rate))

    def _in_production(self, estimate: Estimate) -> Estimate:
        return Estimate(*map(self._at_given_rate, (estimate.value, *estimate.interval)))

    def show(self, value: float) -> str:
        if self.goal.shown.is_share:
            return percent(value)
        return resolved(value, self.process.rows.table.y.std())

    def span(self, estimate: Estimate) -> str:
        return " to ".join(map(self.show, estimate.interval))

    @property
    def verdict(self) -> str:
        return "Worth a trial" if self.window.has_gain else "No gain shown"

    @property
    def reason(self) -> str:
        window, today = self.window, self.show(self.today.value)
        expected = (
            f"{self.show(self.expected.value)} ({self.span(self.expected)})"
            if self.expected
            else ""
        )
        best = f"The best window found would take the {self.goal.title} from {today} to {expected}"
        match window.status:
            case "gain":
                return (
                    f"Inside the window, the {self.goal.title} is expected to be {expected}, "
                    f"against {today} today.{self._closeness}"
                )
            case "within chance":
                return f"{best}, which chance could explain. {self._further_evidence}"
            case "confounded":
                return f"{best}, but the rows cannot bear that out. {self._confounding}"
            case "contradicted":
                return f"{best}, but the test rows contradict that. It may have been luck."
            case "too few rows" if self.goal.loss.is_share and not window.today.value:
                return f"No validation row is bad, so there is nothing to lower.{self._other_aim}"
            case "too few rows":
                return "Too few rows ran within these bounds together. Widen them, or adjust less."
        return f"No range of these settings does notably better than today.{self._other_aim}"

    @property
    def _closeness(self) -> str:
        if self.goal.value is None or (loss := self.window.loss) is None:
            return ""
        today, expected = np.sqrt(np.maximum([loss.today, loss.expected.value], 0))
        return (
            f" The root mean square distance from {self.goal.value:.10g} falls from "
            f"{figure(today)} to {figure(expected)}."
        )

    @property
    def _other_aim(self) -> str:
        if not (self.model.is_extrapolated and self.goal.loss.is_share):
            return ""
        return " To move away from the limits, give --aim."

    @property
    def _further_evidence(self) -> str:
        assert self.window.evidence
        is_confounded = self.window.evidence.is_unsupported.mean() >= NOTABLY_UNSUPPORTED
        return self._confounding if is_confounded else "More rows would tell."

    @property
    def _confounding(self) -> str:
        assert self.window.evidence
        companion = self.window.evidence.companion
        other = f', above all with "{companion}"' if companion else ""
        return (
            f"These settings have moved together, or with other columns{other}. If one follows "
            "from the settings, drop it or make it a derived column. Else only a trial can tell."
        )

    @property
    def support(self) -> str | None:
        evidence = self.window.evidence
        if not (self.window.has_gain and evidence):
            return None
        if (share := evidence.is_unsupported.mean()) < NOTABLY_UNSUPPORTED:
            return None
        return (
            f"For {share:.0%} of the {plural(self.unit)}, few like them have run at such settings. "
            f"The interval allows that they gain nothing. {self._confounding}"
        )

    @property
    def check(self) -> str | None:
        if (check := self.test) is None:
            return None
        rows = f"{counted(check.rows, 'test row')} happened to lie inside"
        use = f"The test rows have now been used {counted(check.uses, 'time')}."
        if check.inside is None:
            return f"{rows}, too few for a check. {use}"
        return (
            f"{rows}. Their {self.goal.title} is {self.show(check.inside.value)} "
            f"({self.span(check.inside)}), where the model expected {self.show(check.predicted)} "
            f"of them, and that of all test rows is {self.show(check.overall)}. {use}"
        )

    @property
    def confirmation(self) -> str | None:
        if not self.window.has_gain:
            return None
        count = self.window.confirmation_parts(self.given_rate)
        return (
            f"Make {counted(count, self.unit)} at these settings and {count:,} as today, in random "
            "order and from the same lots, and inspect them all. That shows the expected gain four "
            "times in five."
        )

    @property
    def cards(self) -> list[Card]:
        """Of a window with a gain."""
        evidence, expected, test = self.window.evidence, self.expected, self.test
        assert evidence and expected and test
        rows, inside = counted(len(self.process.x), "validation row"), evidence.is_inside
        seen, note = "–", f"only {test.rows} of them"
        if test.inside:
            seen, note = (
                self.show(test.inside.value),
                f"{test.rows:,} rows, {self.span(test.inside)}",
            )
        return [
            Card(self.show(self.today.value), "today", f"on {rows}"),
            Card(self.show(expected.value), "expected inside", self.span(expected), "good"),
            Card(seen, "on the test rows inside", note),
            Card(percent(inside.mean()), "run inside today", f"{inside.sum():,} of those rows"),
        ]

    @property
    def summary(self) -> dict[str, str]:
        ranges = [f"{name} {words}" for name, words, *_ in ranges_table(self.window)]
        lines = {
            "Model": str(self.model.registration),
            "Result": f"{self.verdict}. {self.reason}",
            "Window": self.window.has_gain and listed(ranges),
            "Caution": self.support,
            "Check": self.check,
            "Trial": self.window.has_gain
            and listed([" ".join(row) for row in trial_table(self.window)]),
            "Confirm": self.confirmation,
        }
        return {label: text for label, text in lines.items() if text}

    def as_json(self) -> dict[str, Any]:
        window, registration = self.window, self.model.registration
        expected = self.expected if window.has_gain and self.expected else self.today
        confirmation = None
        if window.has_gain:
            parts = window.confirmation_parts(self.given_rate)
            confirmation = {"settings": window.trial_settings, "parts_in_each_arm": parts}
        return (registration.columns if registration else {}) | {
            "figure": self.goal.title,
            "gain": window.has_gain,
            "status": window.status,
            "ranges": window.ranges,
            "expected": expected.value,
            "interval": expected.interval,
            "current": self.today.value,
            "test": self.test and asdict(self.test),
            "confirmation": confirmation,
            "summary": self.summary,
        }
