"""Findings about the fitted model and its test result."""

from collections.abc import Iterator

from assay.model.holdout import Holdout
from assay.model.model import Model
from assay.model.study import Study
from assay.tables.findings import Finding
from assay.wording import figure, metric_title

OVERFITTING_GAP = 0.45
UNDERFITTING_SKILL = 0.1
MANY_USES = 5
MANY_UNFAMILIAR = 0.1


def model_findings(model: Model, study: Study, holdout: Holdout) -> Iterator[Finding]:
    training, validation = study.selection.training_skill, study.selection.validation_skill
    removes = (
        f"The model removes {training:.0%} of the baseline's loss on rows that it learned from"
    )
    if training - validation > OVERFITTING_GAP:
        message = (
            f"{removes}, but {max(validation, 0):.0%} on held-out rows. The figures shown are the "
            "held-out ones. More rows or fewer columns would narrow the gap."
        )
        yield Finding("overfitting", message)
    elif training < UNDERFITTING_SKILL:
        message = (
            f"{removes}, so it has found little to learn. Add measurements or derived columns, "
            "or try --effort thorough."
        )
        yield Finding("underfitting", message)

    expected = model.reference.expectation
    if lead := expected.lead_of(holdout.intervals[expected.metric]):
        cause = "are easier than most" if lead > 0 else "differ from the training rows"
        message = (
            f"Validation predicted a {metric_title(expected.metric)} of {figure(expected.mean)}, "
            f"and the test gave {figure(holdout.metrics[expected.metric])}. The test rows "
            f"{cause}: plan with the worse figure, and watch new rows with `assay monitor`."
        )
        yield Finding(
            "test_differs_from_validation", message, [], "note" if lead > 0 else "warning"
        )
    if holdout.uses > MANY_USES:
        message = (
            f"These test rows have been used {holdout.uses} times. If their results steered your "
            "choices, they now flatter. Confirm on new rows with --test."
        )
        yield Finding("test_rows_reused", message)
    if cut := study.receipt["cut"]:
        message = (
            f"The time limit cut {', '.join(cut)}, so this run is not repeatable. Raise "
            "--time-limit, or leave it out."
        )
        yield Finding("time_limit_reached", message)
