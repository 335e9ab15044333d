"""Findings about the fitted model and its test result."""

from collections.abc import Iterator

import numpy as np

from assay.assessment.policies import DEFAULT_POLICY
from assay.errors import quoted
from assay.learning.candidates import CUT
from assay.model.holdout import Holdout
from assay.model.model import Model
from assay.model.study import Study
from assay.tables.findings import Finding
from assay.wording import figure, metric_title

OVERFITTING_GAP = 0.45
UNDERFITTING_SKILL = 0.1
MANY_USES = 5
OUTCOME_SHIFT = 0.15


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
    earlier = holdout.rivalry.policy if holdout.rivalry else None
    if model.point and str(model.point.policy) == DEFAULT_POLICY != (earlier or DEFAULT_POLICY):
        message = (
            f"The champion's threshold follows {earlier}, and this version's only the default. "
            f"Run `assay threshold {earlier}`, or set evaluation.threshold in conf/local."
        )
        yield Finding("threshold_policy_dropped", message)
    board = study.selection.leaderboard
    if len(failed := board[board["status"].str.match(f"failed: (?!{CUT})")]):
        message = (
            f"{quoted(failed['candidate'])} could not be fitted ({failed['status'].iloc[0]}). "
            "Correct the settings, or see leaderboard.csv."
        )
        yield Finding("candidate_failed", message)
    yield from _outcome_shift(model, study)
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


def _outcome_shift(model: Model, study: Study) -> Iterator[Finding]:
    if not model.task.classifies:
        return
    rates = study.data.audit.filter(like="rate_").to_numpy()[[0, -1]]
    gaps, units = np.abs(rates[1] - rates[0]), len(np.unique(study.test.units))
    label = len(gaps) - 1 - int(gaps[::-1].round(9).argmax())
    before, after = rates[:, label]
    if gaps[label] > max(OUTCOME_SHIFT, 3 * np.sqrt(before * (1 - before) / units)):
        message = (
            f'"{model.task.labels[label]}" is {before:.0%} of the training rows, but {after:.0%} '
            "of the test rows. Find out whether the process or the recording changed."
        )
        yield Finding("outcome_shift", message, [model.schema.target.name])
