"""The settings of a retraining: the champion's, with what it decided about the table."""

from dataclasses import replace

from assay.parameters.sections import Parameters
from assay.parameters.trees import Tree, changed_since, merged
from assay.parameters.versions import RunSettings
from assay.tables.typing.schema import Schema
from assay.tracking.registry import CHAMPION, Registry

DEFINE_THE_TARGET = {"target", "task", "positive", "negative"}


def as_the_champion(run: RunSettings, registry: Registry) -> RunSettings:
    """A plain training, whose flags say all that it takes from the champion."""
    champion = registry.load(registry.to_start_from(CHAMPION))
    assert champion.settings, "the registry gives every version its settings"
    decided = {"target": champion.schema.target.name} | _roles(champion.schema)
    if not DEFINE_THE_TARGET & run.from_flags.get("ingestion", {}).keys():
        decided |= _outcome(champion.schema)
    values = champion.settings.values
    version = replace(
        champion.settings, values=values | {"ingestion": values["ingestion"] | decided}
    )
    own = {"name": registry.name, "retrain": False}
    settings = run.starting_from(version).parameters.model_dump() | own
    inherited = changed_since(merged(run.defaults, run.from_files), settings)
    return replace(
        run,
        parameters=Parameters.checked(settings),
        from_flags=merged(run.from_flags, inherited, own),
    )


def _roles(schema: Schema) -> Tree:
    """Unlike --id and --drop, these allow for a column that the new table no longer has."""
    dropped = [c for c in schema.with_role("unusable") if c.is_decided]
    columns = [*schema.inputs, *schema.with_role("id", "group", "time"), *dropped]
    return {"earlier_roles": {c.name: c.role for c in columns}, "ids": [], "drop": []}


def _outcome(schema: Schema) -> Tree:
    """A bad month must not change the task, nor which label counts as the defect."""
    outcome: Tree = {"task": schema.task.name}
    if schema.task.has_threshold:
        levels = zip(schema.target.levels, schema.class_of_level, strict=True)
        outcome["positive"] = [level for level, is_caught in levels if is_caught]
    return outcome
