"""What a result means, in figures and sentences. Every page is filled from this."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from assay.errors import quoted
from assay.evaluation.result import EvaluationResult
from assay.report import diagnoses
from assay.report.by_task import TASK_REPORTS
from assay.report.headline import Headline
from assay.report.succession import Succession
from assay.statistics import slices
from assay.statistics.periods import error_by_period
from assay.tables.typing.features import drivers
from assay.text.wording import (
    counted,
    exact_percent,
    figure,
    listed,
    metric_title,
    percent,
    plural,
    span,
)
from assay.thresholds.policy import DEFAULT_POLICY, PROMISES

WHY_THIS_THRESHOLD = {
    DEFAULT_POLICY: "is only the default, the highest F1. It knows nothing of the plant's costs: "
    "give them with `assay threshold cost:MISS,FALSE_CALL`",
    "fixed": "was fixed by hand, not derived from the plant's costs",
    "cost": "comes from the plant's costs: {0:g} for a miss and {1:g} for a false call",
    "capacity": "was chosen to send at most {0:.1%} to review while the process is stable",
    "recall": "was chosen to catch at least {0:.1%} of new defects while the process is stable",
    "escapes": "was chosen so that few need a review while the promise holds",
    "precision": (
        "was chosen so that at least {0:.1%} of the flags are right while the process is stable"
    ),
}
CLAIMS = {
    "escapes": 'at most {share} of those are "{defect}"',
    "recall": 'at least {share} of all that are "{defect}" are flagged',
    "precision": 'at least {share} of all that are flagged are "{defect}"',
}


class ReportContext:
    def __init__(self, result: EvaluationResult) -> None:
        self.result = result
        self.training = result.training
        self.held = result.archive.held
        self.test = result.archive.test
        self.schema = result.model.schema
        self.task = result.model.task
        self.task_report = TASK_REPORTS[type(self.task)]
        self.unit = result.verdict.settings["unit"]
        self.succession = Succession.of(result)

    @cached_property
    def headline(self) -> Headline:
        return self.task_report.headline(self.result)

    @property
    def verdict(self) -> str:
        return "Fit for use" if self.result.verdict.passed else "Not fit for use"

    @property
    def model_in_words(self) -> str:
        selection = self.training.selection
        if len(selection.weights) == 1 and selection.name in selection.weights:
            return selection.name
        members = sorted(selection.weights.items(), key=lambda pair: -pair[1])
        weights = ", ".join(f"{name} {weight:.0%}" for name, weight in members)
        return f"{selection.name} of {weights}"

    @property
    def test_figure(self) -> str:
        metric, test = self.result.verdict.metric, self.result.holdout
        return (
            f"{metric_title(metric)} {figure(test.metrics[metric])} (95% interval "
            f"{span(test.intervals[metric])}), baseline {figure(test.baseline[metric])}"
        )

    @property
    def test_use(self) -> str:
        test = self.result.holdout
        times = "for the first time" if test.uses == 1 else f"{test.uses} times so far"
        return f"{counted(test.metrics['rows'], 'test row')}, used {times}"

    @property
    def threshold(self) -> str | None:
        if (point := self.result.model.operating_point) is None:
            return None
        reason = WHY_THIS_THRESHOLD[point.policy.kind].format(*point.policy.figures)
        if point.shortfall:
            reason = f"is the nearest to {point.policy}, which cannot be met"
        return f"The threshold of {figure(point.threshold)} {reason}."

    @property
    def promise(self) -> str | None:
        """One sentence for an auditor. A version that fails its gate promises nothing."""
        point, test = self.result.model.operating_point, self.result.holdout
        if point is None or point.policy.kind not in PROMISES or not self.result.verdict.passed:
            return None
        kind, (goal,) = point.policy.kind, point.policy.figures
        claim = CLAIMS[kind].format(share=exact_percent(goal), defect=self.schema.defect)
        rate = f" at a defect rate of {exact_percent(point.given_rate)}" if point.given_rate else ""
        tested = percent(test.plant[PROMISES[kind]].value)
        return (
            f"About {percent(1 - test.metrics['review_share'])} of {plural(self.unit)} skip "
            f"review, and with {exact_percent(point.confidence)} confidence {claim}{rate} "
            f"({tested} on the test rows), provided that the process, its mix of products and its "
            "measurements stay as they were, that the recorded results are right, and that every "
            f"{self.unit} marked for review gets one."
        )

    @property
    def extrapolation(self) -> str | None:
        findings = self.result.verdict.findings
        return next((each.message for each in findings if each.code == "limits_extrapolated"), None)

    @property
    def costs(self) -> str | None:
        points = self.result.threshold_table
        if "cost" not in points:
            return None
        chosen = points.loc[points["chosen"], "cost"].iloc[0]
        everything, nothing = points["cost"].iloc[[0, -1]]
        return (
            f"Expected cost for {counted(1000, self.unit)}: {figure(1000 * chosen)}, against "
            f"{figure(1000 * everything)} for reviewing everything and {figure(1000 * nothing)} "
            "for reviewing nothing."
        )

    @property
    def refit(self) -> str | None:
        if not self.result.is_refitted:
            return None
        return (
            "The registered model has learned from the test rows too (--refit-all). All figures "
            "belong to the tested model, which had not."
        )

    @property
    def summary(self) -> dict[str, str]:
        lines = {
            "Model": self.model_in_words,
            "Test": f"{self.test_figure}, on {self.test_use}",
            "Scope": self.training.data.split.scope,
            "Errors": self.headline.counts,
            "Threshold": self.threshold,
            "Promise": self.promise,
            "Cost": self.costs,
            "Refit": self.refit,
            **self.succession.lines,
        }
        return {label: text for label, text in lines.items() if text}

    @property
    def has_screened_columns(self) -> bool:
        return len(self.result.model.drivers) < len(drivers(self.schema))

    @property
    def rules(self) -> list[str]:
        """Those that the test rows bear out, in words."""
        return [
            f'{each.rule}: {each.hits:,} of {counted(each.rows, "test row")} are "{each.outcome}", '
            f"against {percent(each.rate_elsewhere)} elsewhere"
            for each in self.result.holdout.rules.itertuples()
            if each.borne_out
        ]

    @property
    def inputs_in_words(self) -> str:
        schema = self.schema
        tables = [join.table for join in schema.joins if set(join.columns) & set(schema.needed)]
        words = []
        if schema.inputs:
            count = counted(len(schema.inputs), "column")
            words.append(f"{count} of {listed([self.test.table.name, *tables])}")
        if schema.curves:
            words.append(f"the curves of {quoted(schema.curves.channels, most=4)}")
        if schema.history:
            words.append(f"up to {counted(schema.history.rows_needed, 'earlier row')}")
        return listed(words)

    @property
    def details(self) -> dict[str, Any]:
        return self.task.details(self.test.table.y, self.result.holdout.scores)

    @cached_property
    def errors(self) -> np.ndarray:
        held = self.held
        return self.task.errors(held.rows.table.y, held.scores, self.result.model.threshold)

    @cached_property
    def slices(self) -> pd.DataFrame:
        return slices.error_slices(self.held.rows, self.errors)

    @property
    def slices_in_words(self) -> str:
        clear = self.slices[self.slices["beyond_chance"].astype(bool)]
        if clear.empty:
            return "No slice has more errors than chance explains."
        worst = clear.iloc[0]
        return (
            f"{counted(len(clear), 'slice')} with more errors than chance explains. The clearest "
            f'is "{worst["column"]}" {worst["slice"]}: {worst["rows"] / len(self.errors):.0%} of '
            f"the rows and {worst['error_share']:.0%} of the error."
        )

    @cached_property
    def error_by_period(self) -> pd.DataFrame:
        parts = {
            "validation": (self.held.rows, self.held.scores),
            "test": (self.test, self.result.holdout.scores),
        }
        return error_by_period(parts, self.result.model.threshold)

    @cached_property
    def worst_errors(self) -> pd.DataFrame:
        held = self.held
        return slices.worst_errors(self.task, held.rows, held.scores, self.result.model.threshold)

    @cached_property
    def diagnoses(self) -> dict[str, str]:
        curves = self.training.curves
        return {
            "validation_curve": diagnoses.of_capacity(curves),
            "learning_curve": diagnoses.of_rows(curves),
            "loss_curve": diagnoses.of_rounds(curves),
            "tuning": diagnoses.of_tuning(self.training.trials),
        }

    @property
    def test_table(self) -> list[list[str]]:
        test = self.result.holdout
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
