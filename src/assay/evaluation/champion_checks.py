"""The gate's last question: whether the champion would serve the plant better."""

from collections.abc import Iterator

from assay.evaluation.aims import AIMS, Aim
from assay.evaluation.champion_comparison import AT_THE_THRESHOLD, ChampionComparison
from assay.evaluation.checks import Check
from assay.evaluation.decisions import has_same_policy
from assay.evaluation.label_doubts import LabelDoubt
from assay.parameters.sections import EvaluationSettings
from assay.text.wording import counted, figure, listed, metric_title
from assay.thresholds.policy import Policy

NAME = "No worse than the champion"
CHECK_THE_LABELS = (
    "Check those rows' labels. If they are right, the process has changed: retrain on more recent "
    "rows, or use `assay promote`."
)
ONLY_FLAGGED = (
    "as if only flagged parts had been inspected. Such labels hide the misses. Retrain on parts "
    "that were inspected whatever their flag. If these were, use `assay promote`."
)
DOUBTS: dict[LabelDoubt, str] = {
    "reversed": f"runs against the labels, as if they had been swapped. {CHECK_THE_LABELS}",
    "unexplained": (
        f"has lost most of its skill, and this model has not won it back. {CHECK_THE_LABELS}"
    ),
    "selected": f"flags far more than usual and is right as often, {ONLY_FLAGGED}",
    "filled in": f"misses far fewer defects than usual, {ONLY_FLAGGED}",
}


def against_the_champion(
    comparison: ChampionComparison | None, metrics: list[str], settings: EvaluationSettings
) -> Iterator[Check]:
    if comparison is None:
        return
    champion = comparison.champion
    if comparison.obstacle:
        message = (
            f"It cannot be compared with {champion}: {comparison.obstacle}. Train it under "
            "another --name, or use `assay promote` if it should take over."
        )
        yield Check(NAME, False, message)
        return
    if comparison.same_scores:
        yield Check(NAME, True, f"It gives the same scores as {champion}.")
        return
    rows = f"On {comparison.rows:,} test rows that are new to {champion}"
    if comparison.label_doubt:
        message = f"{rows}, the champion {DOUBTS[comparison.label_doubt]}"
        yield Check("The new labels are credible", False, message)
    if changes := comparison.unit_changes:
        message = (
            f"Beside {champion}, {listed(changes)}. Convert the table back. If the line has "
            "changed its unit too, use `assay promote`."
        )
        yield Check("The champion's units", False, message)
    aims = _aims(comparison, metrics, settings)
    worse = [aim for aim in aims if _falls_short(comparison, aim)]
    figures = ", and its ".join(
        _side_by_side(comparison, aim.figure, settings.unit) for aim in worse or aims
    )
    message = f"{rows}, its {figures}."
    if worse:
        message += " That is worse beyond chance: look at what changed in the data or settings."
    yield Check(NAME, not worse, message)


def _aims(
    comparison: ChampionComparison, metrics: list[str], settings: EvaluationSettings
) -> list[Aim]:
    if comparison.policy is None:
        return [Aim(metric, 0) for metric in metrics]
    # Another policy is the user's choice, and a broken promise makes a champion look too good.
    if not has_same_policy(settings.model_dump(), comparison.settings) or (
        comparison.breaks_its_promise
    ):
        return [Aim(metric, 0) for metric in metrics if metric not in AT_THE_THRESHOLD]
    aim = AIMS[Policy.parse(settings.threshold).kind]
    return [*(Aim(metric, 0) for metric in metrics if metric != aim.figure), aim]


def _falls_short(comparison: ChampionComparison, aim: Aim) -> bool:
    name = aim.figure
    return aim.is_missed(
        comparison.ours[name], comparison.theirs[name], comparison.differences[name]
    )


def _side_by_side(comparison: ChampionComparison, name: str, unit: str) -> str:
    title, ours, theirs = metric_title(name), comparison.ours[name], comparison.theirs[name]
    if name == "cost":
        title, ours, theirs = f"cost for {counted(1000, unit)}", 1000 * ours, 1000 * theirs
    return f"{title} is {figure(ours)} against the champion's {figure(theirs)}"
