"""The gate: whether a version may become champion, and why."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, get_args

from assay.evaluation.champion_checks import against_the_champion
from assay.evaluation.checks import Check
from assay.evaluation.decision_checks import at_the_threshold, ranges_hold
from assay.evaluation.holdout import HoldoutResult
from assay.evaluation.model_checks import model_findings
from assay.evaluation.skill import beats_baseline, lasts_to_the_end
from assay.evaluation.summary import TrainingSummary
from assay.model.assembly import OutOfFold
from assay.model.limits import Limit
from assay.model.model import Model
from assay.model.track_record import TrackRecord
from assay.parameters.sections import EvaluationSettings
from assay.storage import stored
from assay.tables.checks.review import DataReview
from assay.tables.findings import SPLIT_FLATTERS, SPLIT_TRUSTED, Finding, Severity
from assay.tables.splitting.subsets import Subset
from assay.text.wording import figure, metric_title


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
    held: OutOfFold,
    test: Subset,
    holdout: HoldoutResult,
    record: TrackRecord,
    settings: EvaluationSettings,
) -> Verdict:
    usual = model.task.comparison_metric
    leading = training.receipt["parameters"]["modelling"]["metric"] or usual
    # The usual metric always counts: any model that flags everything has the best recall.
    metrics = list(dict.fromkeys([leading, usual]))
    findings = [*training.data.findings, *model_findings(model, training, held, test, holdout)]
    findings.sort(key=lambda finding: get_args(Severity).index(finding.severity))
    blocking = [finding for finding in findings if finding.severity == "blocking"]
    flattery = [finding.message for finding in blocking if finding.code == SPLIT_FLATTERS]
    leaks = [finding.message for finding in blocking if finding.code != SPLIT_FLATTERS]
    checks = [
        *(beats_baseline(metric, holdout, test, training.selection) for metric in metrics),
        Check("No open leak", not leaks, " ".join(leaks) or "No column gives the target away."),
        *_split_holds(flattery, training.data),
        *lasts_to_the_end(holdout, test, held),
        *at_the_threshold(model, test, holdout, record, settings.unit),
        *ranges_hold(model, holdout, is_timed=test.ordered),
        *(_meets(Limit.required(*each), holdout) for each in settings.requirements.items()),
        *against_the_champion(holdout.comparison, metrics, settings),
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


def _meets(limit: Limit, holdout: HoldoutResult) -> Check:
    figures, title = (
        holdout.metrics | {"latency_ms": holdout.latency_ms},
        metric_title(limit.figure),
    )
    if limit.figure not in figures:
        message = f"The {title} must be {limit}, and no test row is a defect to measure it on."
        return Check(f"Requirement: {title}", False, f"{message} Revise the requirement.")
    value = figures.get(f"{limit.figure}_in_production", figures[limit.figure])
    message = f"The {title} must be {limit}, and is {figure(value)}."
    if not limit.admits(value):
        message += " Choose another threshold or model, or revise the requirement."
    return Check(f"Requirement: {title}", limit.admits(value), message)
