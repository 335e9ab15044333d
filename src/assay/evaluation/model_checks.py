"""Findings about the fitted model and its test result."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from assay.errors import quoted
from assay.evaluation.holdout import HoldoutResult
from assay.evaluation.summary import TrainingSummary
from assay.learning.candidates import CUT
from assay.learning.selection import Selection
from assay.model.assembly import OutOfFold
from assay.model.model import Model
from assay.model.reference import ValidationEstimate
from assay.tables.checks.leaks import leak
from assay.tables.findings import Finding
from assay.tables.splitting.subsets import Subset
from assay.tables.typing.schema import AS_ASKED
from assay.text.wording import figure, metric_title

FLAWLESS_AUC, LEADING_SHARE = 0.998, 0.1
OVERFITTING_GAP = 0.45
UNDERFITTING_SKILL = 0.1
MANY_USES = 5
OUTCOME_SHIFT = 0.15


def model_findings(
    model: Model, training: TrainingSummary, held: OutOfFold, test: Subset, holdout: HoldoutResult
) -> list[Finding]:
    return [
        *_a_rule(model, training),
        *_extrapolation(model, held),
        *_fit(training.selection),
        *_test_against_validation(model.reference.estimate, holdout),
        *_failed_candidates(training.selection.leaderboard),
        *_outcome_shift(model, training.data.audit, test),
        *_reused_test_rows(holdout.uses),
        *_time_limit(training.receipt["cut"]),
    ]


def _a_rule(model: Model, training: TrainingSummary) -> Iterator[Finding]:
    """No process is so predictable. A verdict that was worked out from limits on the row is."""
    estimate, schema = model.reference.estimate, model.schema
    is_open = any(finding.severity == "blocking" for finding in training.data.findings)
    if is_open or estimate.metric != "roc_auc" or estimate.mean < FLAWLESS_AUC:
        return
    if any(finding.code == "few_defects" for finding in training.data.findings):
        return  # so few may all be ranked first by luck
    importance = training.explanation.importance.set_index("column")["loss_increase"]
    leading = importance.index[importance > LEADING_SHARE * importance.max()]
    names = [name for name in leading if name in schema.input_names]
    is_vouched_for = any(schema.column(name).reason == AS_ASKED for name in names)
    channels = [each.channel for each in model.drivers if each.channel and each.name in leading]
    if schema.curves and channels:
        if not is_vouched_for and not set(channels) & set(schema.curves.kept):
            claim = (
                f'"{schema.target.name}" follows without fail from the curves of {quoted(channels)}'
            )
            yield leak("leaking_curve", channels, claim)
    elif names and not is_vouched_for:
        claim = f'"{schema.target.name}" follows without fail from {quoted(names)}'
        yield leak("leaking_formula", names, claim)


def _extrapolation(model: Model, held: OutOfFold) -> Iterator[Finding]:
    if not model.is_extrapolated:
        return
    y, name = held.rows.table.y, model.schema.target.name
    message = (
        f"{model.task.defects(y).sum():,.0f} of the {len(y):,} validation rows are outside the "
        f'limits ("{name}" runs from {y.min():.6g} to {y.max():.6g}), too few to calibrate on. So '
        "the score, the threshold and what it is expected to catch or cost are extrapolated from "
        "the shape of the errors, and know nothing of rare causes. A promise rests on counts alone."
    )
    yield Finding("limits_extrapolated", message, [name])


def _fit(selection: Selection) -> Iterator[Finding]:
    training, validation = max(selection.training_skill, 0), selection.validation_skill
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


def _test_against_validation(
    expected: ValidationEstimate, holdout: HoldoutResult
) -> Iterator[Finding]:
    if lead := expected.lead_of(holdout.intervals[expected.metric]):
        cause = "are easier than most" if lead > 0 else "differ from the training rows"
        message = (
            f"Validation predicted a {metric_title(expected.metric)} of {figure(expected.mean)}, "
            f"and the test gave {figure(holdout.metrics[expected.metric])}. The test rows "
            f"{cause}: plan with the worse figure, and watch new rows with `assay monitor`."
        )
        yield Finding(
            "test_differs_from_validation", message, severity="note" if lead > 0 else "warning"
        )


def _failed_candidates(board: pd.DataFrame) -> Iterator[Finding]:
    status = board["status"]
    failed = board[status.str.startswith("failed") & ~status.str.endswith(CUT)]
    if len(failed):
        message = (
            f"{quoted(failed['candidate'])} could not be fitted ({failed['status'].iloc[0]}). "
            "Correct the settings, or see leaderboard.csv."
        )
        yield Finding("candidate_failed", message)


def _outcome_shift(model: Model, audit: pd.DataFrame, test: Subset) -> Iterator[Finding]:
    rates = audit.set_index("part").filter(like="rate_")
    if rates.empty:
        return
    shifts = (rates.loc["test"] - rates.loc["train"]).abs().to_numpy()
    # Two classes shift equally, and the positive one is the last.
    label = np.flatnonzero(np.isclose(shifts, shifts.max()))[-1]
    before, after = rates.loc[["train", "test"]].iloc[:, label]
    by_chance = 3 * np.sqrt(before * (1 - before) / len(np.unique(test.units)))
    if shifts[label] > max(OUTCOME_SHIFT, by_chance):
        message = (
            f'"{model.task.labels[label]}" is {before:.0%} of the training rows, but {after:.0%} '
            "of the test rows. Find out whether the process or the recording changed."
        )
        yield Finding("outcome_shift", message, [model.schema.target.name])


def _reused_test_rows(uses: int) -> Iterator[Finding]:
    if uses > MANY_USES:
        message = (
            f"These test rows have been used {uses} times. If their results steered your "
            "choices, they now flatter. Confirm on new rows with --test."
        )
        yield Finding("test_rows_reused", message)


def _time_limit(cuts: list[str]) -> Iterator[Finding]:
    if cuts:
        message = (
            f"The time limit cut {', '.join(cuts)}, so this run is not repeatable. Raise "
            "--time-limit, or leave it out."
        )
        yield Finding("time_limit_reached", message)
