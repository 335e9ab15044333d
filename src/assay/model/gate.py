"""The gate: whether a version may become champion, and why."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from assay.assessment.intervals import clearly_better, clearly_worse
from assay.assessment.metrics import COUNTS, RANGES
from assay.assessment.policies import DEFAULT_POLICY, PROMISES, Policy
from assay.assessment.tasks import Task
from assay.assessment.thresholds import precision_at
from assay.errors import AssayError, suggestion
from assay.model.diagnosis import model_findings
from assay.model.holdout import Holdout
from assay.model.model import Model
from assay.model.study import Study
from assay.parameters import Evaluation, Limit
from assay.storage import stored
from assay.tables.findings import Finding
from assay.wording import figure, metric_title

BINARY_FIGURES = (*COUNTS, "escape_rate", "false_call_rate", "share_flagged", "review_share")


@stored
@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    message: str


@stored
@dataclass(frozen=True)
class Verdict:
    metric: str
    checks: list[Check]
    findings: list[Finding]
    settings: dict[str, Any]  # the evaluation settings that it was reached under

    @property
    def manual(self) -> bool:
        return self.settings["promotion"] == "manual"

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def failures(self) -> list[str]:
        return [check.message for check in self.checks if not check.passed]


def check_settings(task: Task, settings: Evaluation) -> None:
    """Refuse, before any training, what the gate could not judge for this task."""
    if not task.has_threshold and Policy.parse(settings.threshold).kind != DEFAULT_POLICY:
        raise AssayError(
            f'The threshold "{settings.threshold}" is for binary models, and this task is '
            f"{task.name}. Leave it out{', or pool labels with --positive' * task.classifies}."
        )
    known = [*task.metric_names, "latency_ms", "unfamiliar_share"]
    known += BINARY_FIGURES if task.has_threshold else ()
    for name, limit in settings.requirements.items():
        if name not in known:
            hint = suggestion(name, known)
            raise AssayError(
                f'evaluation.requirements: a {task.name} model has no "{name}". {hint}'
            )
        is_share = name not in (*RANGES, *COUNTS, "latency_ms")
        if is_share and max(limit.min or 0, limit.max or 0) > 1:
            raise AssayError(f"evaluation.requirements.{name} is a share. Write 85% as 0.85.")


def judge(model: Model, study: Study, holdout: Holdout, settings: Evaluation) -> Verdict:
    asked = study.receipt["parameters"]["modelling"]["metric"]
    # The usual metric always counts: any model that flags something beats the baseline's F1.
    metrics = list(dict.fromkeys(filter(None, [asked, model.task.comparison_metric])))
    findings = [*study.data.findings, *model_findings(model, study, holdout)]
    leaks = [finding.message for finding in findings if finding.severity == "blocking"]
    checks = [
        *(_beats_baseline(metric, holdout) for metric in metrics),
        Check("No open leak", not leaks, " ".join(leaks) or "No column gives the target away."),
        *_policy(model, holdout),
        *(_meets(name, limit, holdout) for name, limit in settings.requirements.items()),
        *_holds_against_champion(metrics[0], holdout),
    ]
    order = ["blocking", "warning", "note"]
    findings.sort(key=lambda finding: order.index(finding.severity))
    return Verdict(metrics[0], checks, findings, settings.model_dump())


def _beats_baseline(metric: str, holdout: Holdout) -> Check:
    passed = clearly_better(metric, holdout.over_baseline[metric])
    figures = (
        f"{metric_title(metric)} is {figure(holdout.metrics[metric])} against the baseline's "
        f"{figure(holdout.baseline[metric])}"
    )
    failure = (
        f"The model is no better than the baseline beyond chance: {figures}. Collect more rows, "
        "or measurements that bear on the outcome."
    )
    success = f"{figures[0].upper()}{figures[1:]}, which is more than chance."
    return Check("Beats the baseline", passed, success if passed else failure)


def _policy(model: Model, holdout: Holdout) -> Iterator[Check]:
    point = model.point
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


def _meets(name: str, limit: Limit, holdout: Holdout) -> Check:
    figures = holdout.metrics | {"latency_ms": holdout.latency_ms}
    value = figures.get(f"{name}_in_production", figures[name])
    passed = (limit.min is None or value >= limit.min) and (limit.max is None or value <= limit.max)
    ends = {"at least": limit.min, "at most": limit.max}
    wanted = " and ".join(f"{words} {end:g}" for words, end in ends.items() if end is not None)
    message = f"The {metric_title(name)} must be {wanted}, and is {figure(value)}."
    remedy = " Choose another threshold or model, or revise the requirement."
    return Check(f"Requirement: {metric_title(name)}", passed, message + remedy * (not passed))


def _holds_against_champion(metric: str, holdout: Holdout) -> Iterator[Check]:
    if (rivalry := holdout.rivalry) is None:
        return
    name, champion = "No worse than the champion", f"champion (version {rivalry.version})"
    if rivalry.obstacle:
        message = (
            f"It cannot be compared with the {champion}: {rivalry.obstacle}. Train it under "
            "another --name, or use `assay promote` if it should take over."
        )
        yield Check(name, False, message)
    elif rivalry.same_scores:
        yield Check(name, True, f"It gives the same scores as the {champion}.")
    else:
        worse = clearly_worse(metric, rivalry.differences[metric])
        message = (
            f"On {rivalry.rows:,} test rows that are new to the {champion}, its "
            f"{metric_title(metric)} is {figure(rivalry.ours[metric])} against the champion's "
            f"{figure(rivalry.theirs[metric])}."
        )
        remedy = " That is worse beyond chance: look at what changed in the data or settings."
        yield Check(name, not worse, message + remedy * worse)
