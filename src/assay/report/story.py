"""What a run means, in figures and sentences. Every page tells this one story."""

from functools import cached_property

import numpy as np
import pandas as pd

from assay.assessment import slices
from assay.assessment.policies import DEFAULT_POLICY
from assay.model.run import Run
from assay.report import diagnoses
from assay.report.headlines import HEADLINES, Headline
from assay.wording import counted, figure, metric_title, span

WHY_THIS_THRESHOLD = {
    DEFAULT_POLICY: "is only the default, the highest F1. It knows nothing of the plant's costs: "
    "give them with `assay threshold cost:MISS,FALSE_CALL`",
    "fixed": "was fixed by hand, not derived from the plant's costs",
    "cost": "comes from the plant's costs: {0:g} for a miss and {1:g} for a false call",
    "capacity": "keeps the share sent to review within the plant's capacity of {0:.1%}",
    "recall": "was chosen to catch at least {0:.1%} of new defects while the process is stable",
    "precision": (
        "was chosen so that at least {0:.1%} of the flags are right while the process is stable"
    ),
}


class Story:
    def __init__(self, run: Run) -> None:
        self.run, self.study, self.task = run, run.study, run.model.task
        self.schema, self.unit = run.model.schema, run.verdict.settings["unit"]

    @cached_property
    def headline(self) -> Headline:
        return HEADLINES[self.task.name](self.run)

    @property
    def verdict(self) -> str:
        return "Fit for use" if self.run.verdict.passed else "Not fit for use"

    @property
    def model_in_words(self) -> str:
        selection = self.study.selection
        if len(selection.weights) == 1 and selection.name in selection.weights:
            return selection.name
        members = sorted(selection.weights.items(), key=lambda pair: -pair[1])
        listed = ", ".join(f"{name} {weight:.0%}" for name, weight in members)
        return f"{selection.name} of {listed}"

    @property
    def result(self) -> str:
        metric, test = self.run.verdict.metric, self.run.holdout
        return (
            f"{metric_title(metric)} {figure(test.metrics[metric])} (95% interval "
            f"{span(test.intervals[metric])}), baseline {figure(test.baseline[metric])}"
        )

    @property
    def test_use(self) -> str:
        test = self.run.holdout
        times = "for the first time" if test.uses == 1 else f"{test.uses} times so far"
        return f"{counted(test.metrics['rows'], 'test row')}, used {times}"

    @property
    def threshold(self) -> str | None:
        if (point := self.run.model.point) is None:
            return None
        reason = WHY_THIS_THRESHOLD[point.policy.kind].format(*point.policy.figures)
        if point.shortfall:
            reason = f"is the nearest to {point.policy}, which cannot be met"
        return f"The threshold of {figure(point.threshold)} {reason}."

    @property
    def costs(self) -> str | None:
        points = self.run.operating_points
        if "cost" not in points:
            return None
        chosen, (everything, nothing) = (
            points.loc[points["chosen"], "cost"].iloc[0],
            points["cost"].iloc[[0, -1]],
        )
        return (
            f"Expected cost for {counted(1000, self.unit)}: {figure(1000 * chosen)}, against "
            f"{figure(1000 * everything)} for reviewing everything and {figure(1000 * nothing)} "
            "for reviewing nothing."
        )

    @property
    def summary(self) -> dict[str, str]:
        lines = {
            "Model": self.model_in_words,
            "Test": f"{self.result}, on {self.test_use}",
            "Errors": self.headline.counts,
            "Threshold": self.threshold,
            "Cost": self.costs,
        }
        return {label: text for label, text in lines.items() if text}

    @cached_property
    def errors(self) -> np.ndarray:
        held = self.study.held
        return self.task.errors(held.rows.table.y, held.scores, self.run.model.threshold)

    @cached_property
    def slices(self) -> pd.DataFrame:
        return slices.error_slices(self.study.held.rows, self.errors)

    @property
    def slices_in_words(self) -> str:
        clear = self.slices[self.slices["beyond_chance"].astype(bool)]
        if clear.empty:
            return "No slice has more errors than chance explains."
        worst = clear.iloc[0]
        return (
            f"{counted(len(clear), 'slice')} with more errors than chance explains. The clearest "
            "is "
            f'"{worst["column"]}" {worst["slice"]}: {worst["rows"] / len(self.errors):.0%} of the '
            f"rows and {worst['error_share']:.0%} of the error."
        )

    @cached_property
    def worst_errors(self) -> pd.DataFrame:
        held = self.study.held
        return slices.worst_errors(self.task, held.rows, held.scores, self.run.model.threshold)

    @cached_property
    def diagnoses(self) -> dict[str, str]:
        curves = self.study.curves
        return {
            "validation_curve": diagnoses.of_capacity(curves),
            "learning_curve": diagnoses.of_rows(curves),
            "loss_curve": diagnoses.of_rounds(curves),
            "tuning": diagnoses.of_tuning(self.study.trials),
        }

    @property
    def test_table(self) -> list[list[str]]:
        test = self.run.holdout
        return [
            [
                metric_title(name),
                figure(test.metrics[name]),
                span(interval),
                figure(test.baseline[name]),
                span(test.over_baseline[name]),
            ]
            for name, interval in test.intervals.items()
        ]
