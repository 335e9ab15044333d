"""The findings of the challenge: what was found, both figures, and the flag that answers it."""

from assay.challenge.trials import Trial
from assay.tables.findings import SPLIT_FLATTERS, SPLIT_TRUSTED, Finding
from assay.text.wording import as_flags

TRUST = "`--trust-split`"


def adopted(trial: Trial) -> Finding:
    rival = trial.rival
    if rival.is_order:
        action = "So the rows are split by that order, and the latest are the test."
    elif not trial.binds:
        action = "So that column is not learned from."
    elif trial.is_crossed:
        action = "So the test rows have new ones. The folds cannot, and their figures may flatter."
    else:
        action = "So each of them stays on one side of every split."
    return Finding("stricter_split", f"{_found(trial)} {action} {_override(trial)}", rival.columns)


def chosen(trial: Trial) -> Finding:
    remedy = "Leave out --split, --group and --time, and Assay takes the stricter split"
    if (name := trial.rival.column) and not trial.is_crossed:
        flag = as_flags("--time" if trial.rival.is_order else "--group", [name])
        remedy += f", or give `{flag}`"
    return _blocking(trial, f"The split that you chose would flatter. {remedy}.")


def impossible(trial: Trial) -> Finding:
    return _blocking(
        trial, "The table has too few rows or faults for such a split. Add more of them."
    )


def in_test_table(trial: Trial) -> Finding:
    shared = (
        "lies in the training rows' period" if trial.rival.is_order else "shares them with training"
    )
    return _blocking(
        trial, f"Your test table {shared}, so it flatters. Give another, or leave out --test."
    )


def trusted(trial: Trial) -> Finding:
    outcome = f"The split is kept because of {TRUST}, so its figures do not hold for such rows."
    return Finding(SPLIT_TRUSTED, f"{_found(trial)} {outcome}", trial.rival.columns)


def _blocking(trial: Trial, remedy: str) -> Finding:
    message = f"{_found(trial)} {remedy} {_override(trial)}"
    return Finding(SPLIT_FLATTERS, message, trial.rival.columns, severity="blocking")


def _found(trial: Trial) -> str:
    rival = trial.rival
    unseen = f"in other periods, by {rival.words}" if rival.is_order else f"with new {rival.words}"
    if trial.usual_skill < 0.005:
        return f"A quick model errs by {trial.fall:.0%} of the variation more on rows {unseen}."
    usual, strict = (f"{max(skill, 0):.0%}" for skill in (trial.usual_skill, trial.strict_skill))
    return (
        f"A quick model explains {usual} of the variation under the usual split, but {strict} on "
        f"rows {unseen}."
    )


def _override(trial: Trial) -> str:
    if trial.rival.is_order:
        return f"If that is no order in time, give {TRUST}."
    if name := trial.rival.column:
        keep = as_flags("--keep", [name])
        return f"If the same values recur in production, as machines do, give `{keep}` or {TRUST}."
    return f"If the same ones recur in production, give {TRUST}."
