"""The plant's decisions, which each version hands on: policy, requirements and defect rate."""

from dataclasses import replace
from typing import Any

from assay.evaluation.champion import Champion
from assay.model.limits import Limit
from assay.model.model import Model
from assay.parameters.sections import EvaluationSettings, Requirement
from assay.parameters.trees import Tree, changed_since, merged
from assay.parameters.versions import RunSettings, VersionSettings
from assay.thresholds.policy import PROMISES, Policy

USUAL_COVERAGE = 0.9  # and the only one of format 1


def for_a_new_model(
    model: Model, own: EvaluationSettings, champion: Champion | None, run: RunSettings
) -> tuple[Model, EvaluationSettings]:
    """The champion's decisions, except for those that the run gives."""
    if (inherited := _settings_of(champion, model)) is None:
        return model, own
    # Who may promote is a matter of where a run takes place, and not of the model.
    return _under(inherited.with_values({"evaluation": {"promotion": own.promotion}}), model, run)


def for_a_new_threshold(
    model: Model, champion: Champion | None, run: RunSettings
) -> tuple[Model, EvaluationSettings]:
    """The version's own decisions, and the champion's wherever it has taken none."""
    assert model.settings, "the registry gives every version its settings"
    own = changed_since(run.defaults["evaluation"], model.settings.values["evaluation"])
    champions = (_settings_of(champion, model) or model.settings).values["evaluation"]
    return _under(model.settings.with_values({"evaluation": merged(champions, own)}), model, run)


def _settings_of(champion: Champion | None, model: Model) -> VersionSettings | None:
    """Decisions about another task would mean nothing for this model."""
    if champion is None or isinstance(champion.incumbent, str):
        return None
    rival = champion.incumbent.in_use
    loses_threshold = rival.task.has_threshold and not model.task.has_threshold
    return rival.settings if rival.task.name == model.task.name and not loses_threshold else None


def _under(
    source: VersionSettings, model: Model, run: RunSettings
) -> tuple[Model, EvaluationSettings]:
    assert model.settings
    inherited = run.starting_from(source)
    carried = model.settings.with_section("evaluation", source=inherited.to_carry())
    return replace(model, settings=carried), inherited.parameters.evaluation


def in_words(settings: Tree) -> dict[str, str]:
    """Each decision of some evaluation settings, by its title."""
    policy = Policy.parse(settings["threshold"])
    promised = f" with {settings['confidence']:.0%} confidence" if policy.kind in PROMISES else ""
    decisions = {"threshold policy": f"{policy}{promised}"}
    if (coverage := settings.get("coverage", USUAL_COVERAGE)) != USUAL_COVERAGE:
        decisions["coverage"] = f"{coverage:g}"
    if settings["defect_rate"]:
        decisions["defect rate"] = f"{settings['defect_rate']:g}"
    for name, limits in settings["requirements"].items():
        decisions[f"required {name}"] = str(Limit.required(name, Requirement(**limits)))
    return decisions


def has_same_policy(ours: Tree, theirs: Tree) -> bool:
    def what_sets_the_threshold(settings: Tree) -> tuple[Any, ...]:
        return in_words(settings)["threshold policy"], settings["defect_rate"]

    return what_sets_the_threshold(ours) == what_sets_the_threshold(theirs)
