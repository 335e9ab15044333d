"""The gate: whether a version may become champion, and why."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, get_args

from assay.evaluation.checks import Check
from assay.evaluation.holdout import HoldoutResult
from assay.evaluation.model_checks import model_findings
from assay.evaluation.skill import beats_baseline
from assay.evaluation.summary import TrainingSummary
from assay.model.model import Model
from assay.parameters.sections import EvaluationSettings, Requirement
from assay.statistics.bootstrap import clearly_worse
from assay.storage import stored
from assay.tables.checks.review import DataReview
from assay.tables.findings import SPLIT_FLATTERS, SPLIT_TRUSTED, Finding, Severity
from assay.tables.splitting.subsets import Subset
from assay.text.wording import figure, metric_title
from assay.thresholds.choice import OperatingPoint
from assay.thresholds.policy import PROMISES
from assay.thresholds.table import precision_at


@stored("Verdict")
@dataclass(frozen=True)
class Verdict:
    metric: str
    checks: list[Check]
    findings: list[Finding]
    settings: dict[str, Any]  # the evaluation settings that it was reached under

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def failures(self) -> list[str]:
        return [check.message for check in self.checks if not check.passed]


def judge(
    model: Model,
    training: TrainingSummary,
    test: Subset,
    holdout: HoldoutResult,
    settings: EvaluationSettings,
) -> Verdict:
    usual = model.task.comparison_metric
    leading = training.receipt["parameters"]["modelling"]["metric"] or usual
    findings = [*training.data.findings, *model_findings(model, training, test, holdout)]
    findings.sort(key=lambda finding: get_args(Severity).index(finding.severity))
    blocking = [finding for finding in findings if finding.severity == "blocking"]
    flattery = [finding.message for finding in blocking if finding.code == SPLIT_FLATTERS]
    leaks = [finding.message for finding in blocking if finding.code != SPLIT_FLATTERS]
    checks = [
        # The usual metric always counts: any model that flags something beats the baseline's F1.
        *(
            beats_baseline(metric, holdout, test, training.selection)
            for metric in dict.fromkeys([leading, usual])
        ),
        Check("No open leak", not leaks, " ".join(leaks) or "No column gives the target away."),
        *_split_holds(flattery, training.data),
        *_policy(model.operating_point, holdout),
        *(_meets(name, limit, holdout) for name, limit in settings.requirements.items()),
        *_holds_against_champion(leading, holdout),
    ]
    return Verdict(leading, checks, findings, settings.model_dump())


def _split_holds(flattery: list[str], data: DataReview) -> Iterator[Check]:
    name = "The split does not flatter"
    if flattery:
        yield Check(name, False, " ".join(flattery))
    elif "upheld" not in data.rivals:
        return  # a version of format 1, which was never challenged
    elif any(finding.code == SPLIT_TRUSTED for finding in data.findings):
        yield Check(name, True, "You have vouched for it, against what the rows suggest.")
    elif data.rivals["upheld"].any():
        yield Check(name, True, "The usual split would have, so a stricter one was taken.")
    else:
        yield Check(name, True, "No lot, part or period in the rows accounts for the skill.")


def _policy(point: OperatingPoint | None, holdout: HoldoutResult) -> Iterator[Check]:
    if point and point.shortfall:
        yield Check("Threshold policy", False, point.shortfall)
    elif point and point.policy.kind in PROMISES:
        kind, (goal,) = point.policy.kind, point.policy.figures
        best, metrics = holdout.intervals[kind][1], holdout.metrics
        if kind == "precision" and point.given_rate:
            tested_rate = (metrics["tp"] + metrics["fn"]) / metrics["rows"]
            best = float(precision_at(best, tested_rate, point.given_rate))
        promise = f"a {kind} of {goal:.4g}, promised with {point.confidence:.0%} confidence"
        kept = f"The test rows agree with {promise} while the process stays as it is."
        broken = (
            f"The test rows allow at most {figure(best)}, which contradicts {promise}. The "
            "process may have moved: retrain on recent rows, or promise less."
        )
        yield Check("Promise holds", best >= goal, kept if best >= goal else broken)


def _meets(name: str, limit: Requirement, holdout: HoldoutResult) -> Check:
    figures = holdout.metrics | {"latency_ms": holdout.latency_ms}
    value = figures.get(f"{name}_in_production", figures[name])
    high_enough = limit.min is None or value >= limit.min
    low_enough = limit.max is None or value <= limit.max
    passed = high_enough and low_enough
    ends = {"at least": limit.min, "at most": limit.max}
    wanted = " and ".join(f"{words} {end:g}" for words, end in ends.items() if end is not None)
    message = f"The {metric_title(name)} must be {wanted}, and is {figure(value)}."
    if not passed:
        message += " Choose another threshold or model, or revise the requirement."
    return Check(f"Requirement: {metric_title(name)}", passed, message)


def _holds_against_champion(metric: str, holdout: HoldoutResult) -> Iterator[Check]:
    if (comparison := holdout.comparison) is None:
        return
    name, champion = "No worse than the champion", f"champion (version {comparison.version})"
    if comparison.obstacle:
        message = (
            f"It cannot be compared with the {champion}: {comparison.obstacle}. Train it under "
            "another --name, or use `assay promote` if it should take over."
        )
        yield Check(name, False, message)
    elif comparison.same_scores:
        yield Check(name, True, f"It gives the same scores as the {champion}.")
    else:
        worse = clearly_worse(metric, comparison.differences[metric])
        message = (
            f"On {comparison.rows:,} test rows that are new to the {champion}, its "
            f"{metric_title(metric)} is {figure(comparison.ours[metric])} against the champion's "
            f"{figure(comparison.theirs[metric])}."
        )
        if worse:
            message += " That is worse beyond chance: look at what changed in the data or settings."
        yield Check(name, not worse, message)
