"""The settings of a retraining: the champion's, with what it decided about the table."""

from dataclasses import replace

from assay.errors import AssayError, quoted
from assay.parameters.sections import Parameters
from assay.parameters.trees import Tree, changed_since, merged
from assay.parameters.versions import RunSettings
from assay.tables.typing.schema import Schema
from assay.text.names import header_key
from assay.tracking.registry import CHAMPION, Registry

DEFINE_THE_TARGET = {"target", "task", "positive", "negative"}


def as_the_champion(run: RunSettings, registry: Registry) -> RunSettings:
    """A plain training, whose flags say all that it takes from the champion."""
    champion = registry.load(registry.to_start_from(CHAMPION))
    assert champion.settings, "the registry gives every version its settings"
    values, checked = champion.settings.values, run.parameters.ingestion.model_dump()
    flags = {key: checked[key] for key in run.from_flags.get("ingestion", {})}
    decided: Tree = {"target": champion.schema.target.name, "earlier_labels": []}
    decided |= _roles(champion.schema) | _not_overruled(values["ingestion"], flags)
    if flags.get("history") is False:
        decided["unit"] = None
    if not DEFINE_THE_TARGET & flags.keys():
        decided |= _outcome(champion.schema)
    if flags.get("keep"):
        kept = list(dict.fromkeys([*decided["keep"], *flags["keep"]]))
        run = replace(run, from_flags=merged(run.from_flags, {"ingestion": {"keep": kept}}))
    version = replace(
        champion.settings, values=values | {"ingestion": values["ingestion"] | decided}
    )
    own = {"name": registry.name, "retrain": False}
    settings = run.starting_from(version).parameters.model_dump() | own
    inherited = changed_since(merged(run.defaults, run.from_files), settings)
    parameters = Parameters.checked(settings)
    _check_has_the_same_tables(champion.schema, parameters)
    return replace(
        run,
        parameters=parameters,
        from_flags=merged(run.from_flags, inherited, own),
    )


def _check_has_the_same_tables(schema: Schema, parameters: Parameters) -> None:
    """Files never carry over, and a model without one of them would be another model."""
    lacking = []
    if len(parameters.table.joins) < len(schema.joins):
        lacking.append(f"--join for {quoted(join.table for join in schema.joins)}")
    if schema.curves and not (parameters.table.curves or parameters.ingestion.per):
        lacking.append("--curves")
    if lacking:
        raise AssayError(
            f"The champion was trained with {' and '.join(lacking)}. Give the newer ones in "
            "the same way, or use `assay train`."
        )


def _roles(schema: Schema) -> Tree:
    """Unlike --id and --drop, these allow for a column that the new table no longer has."""
    dropped = [c for c in schema.with_role("unusable") if c.is_decided]
    columns = [*schema.inputs, *schema.with_role("id", "group", "time"), *dropped]
    channels = dict.fromkeys(schema.curves.channels if schema.curves else [], "feature")
    return {"earlier_roles": channels | {c.name: c.role for c in columns}, "ids": [], "drop": []}


def _not_overruled(earlier: Tree, flags: Tree) -> Tree:
    """The champion's --keep, --group and --time, except for columns that now get another role."""

    def named(*roles: str) -> set[str]:
        given = (flags.get(role) or [] for role in roles)
        lists = ([each] if isinstance(each, str) else each for each in given)
        return {header_key(name) for names in lists for name in names}

    unused = named("drop", "ids")
    kept = [name for name in earlier["keep"] if header_key(name) not in unused | named("group")]
    remaining: Tree = {"keep": kept}
    for role, overruling in (("group", unused | named("keep")), ("time", unused)):
        if earlier[role] and header_key(earlier[role]) in overruling:
            remaining[role] = None
    return remaining


def _outcome(schema: Schema) -> Tree:
    """A bad month must not change the task, nor which label counts as the defect."""
    outcome: Tree = {"task": schema.task.name}
    if schema.task.has_threshold:
        levels = zip(schema.target.levels, schema.class_of_level, strict=True)
        outcome["positive"] = [level for level, is_caught in levels if is_caught]
        outcome["earlier_labels"] = [*schema.target.levels, *schema.target.tolerated]
    return outcome
