"""The Python functions. Each only sets parameters and runs a pipeline, or asks the registry.

Heavy imports are made late, so that a mistyped path is refused at once.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from assay.errors import AssayError
from assay.parameters import flags
from assay.parameters.trees import Tree, merged, nested
from assay.project import arguments
from assay.project.arguments import Folder, Names, Table, Tables
from assay.project.workspace import Workspace
from assay.tracking import embedded

if TYPE_CHECKING:
    import pandas as pd
    from kedro.io import DataCatalog

    from assay.model.model import Model
    from assay.tracking.registry import Registry


@dataclass(frozen=True, repr=False)
class Result:
    metrics: dict[str, Any]
    leaderboard: "pd.DataFrame"
    report: Path
    model: "Model"
    name: str
    version: str
    promoted: bool
    findings: list[dict[str, Any]]

    def __repr__(self) -> str:
        return f"Result({self.name!r}, version {self.version}, promoted={self.promoted})"


def train(
    table: Table,
    target: str | None = None,
    *,
    query: str | None = None,
    join: Tables = (),
    on: Names = (),
    within: str | float | None = None,
    curves: "Table | None" = None,
    per: str | None = None,
    history: bool | None = None,
    unit: str | None = None,
    spec: str | tuple[float | None, float | None] | None = None,
    positive: Names = (),
    negative: Names = (),
    task: str | None = None,
    group: str | None = None,
    time: str | None = None,
    id: Names = (),
    drop: Names = (),
    keep: Names = (),
    split: str | None = None,
    trust_split: bool | None = None,
    test: "Table | None" = None,
    metric: str | None = None,
    threshold: str | float | None = None,
    coverage: float | None = None,
    refit_all: bool | None = None,
    effort: str | None = None,
    time_limit: float | None = None,
    cluster: str | None = None,
    seed: int | None = None,
    name: str | None = None,
    params: Tree | None = None,
    workspace: Folder = None,
    env: str | None = None,
) -> Result:
    """Train, test and register a model. The arguments are the flags of `assay train`."""
    given = {flag: value for flag, value in locals().items() if flag in flags.FLAGS}
    home = Workspace.find(workspace, to_train=True)
    is_new = not home.exists
    given |= arguments.other_tables(join, curves, home) | {
        "table": arguments.location(table, home),
        "test": test if test is None else arguments.location(test, home),
    }
    settings = merged(nested(params or {}), flags.from_flags(**given))
    home.create()
    if is_new and not env and "tracking" not in settings:
        # On another core, while this one imports.
        embedded.begin_creating(home.store)
    from assay.project.launch import run_pipeline

    catalog = run_pipeline(home, env, "__default__", settings)
    home.save_flags(catalog.load("run_settings").from_flags)
    return _result(catalog)


def retrain(
    table: Table,
    target: str | None = None,
    *,
    params: Tree | None = None,
    workspace: Folder = None,
    env: str | None = None,
    **overrides: Any,
) -> Result:
    """Train as the champion was, on newer rows. `overrides` are any arguments of `train`."""
    from assay.project.store_access import locating

    home = Workspace.trained(workspace, env)
    given = merged(locating(home, name=None), nested(params or {}), {"retrain": True})
    return train(table, target, params=given, workspace=home.path, env=env, **overrides)


def threshold(
    policy: str | float,
    *,
    model: str | int = "champion",
    name: str | None = None,
    params: Tree | None = None,
    workspace: Folder = None,
    env: str | None = None,
) -> Result:
    """Register a version again with another threshold policy. Nothing is fitted."""
    home = Workspace.trained(workspace, env)
    own = merged(
        flags.from_flags(threshold=policy), {"inference": {"model": arguments.model_name(model)}}
    )
    return _result(_use_version(home, env, name, "threshold", merged(nested(params or {}), own)))


def predict(
    table: str | Path,
    out: str | Path,
    *,
    query: str | None = None,
    join: Tables = (),
    curves: "Table | None" = None,
    model: str | int | Path = "champion",
    explain: bool = False,
    audit: float | None = None,
    cluster: str | None = None,
    name: str | None = None,
    params: Tree | None = None,
    workspace: Folder = None,
    env: str | None = None,
) -> Path:
    """Score a file of any size into another. For a data frame, use `load(...).predict`."""
    home, out = _workspace_for(model, workspace, env), Path(out).resolve()
    inference = (
        arguments.new_rows(table, query, join, curves, home)
        | {
            "out": str(out),
            "model": arguments.model_name(model),
            "explain": explain,
        }
        | ({} if audit is None else {"audit": audit})
    )
    given = merged(
        nested(params or {}), flags.from_flags(cluster=cluster), {"inference": inference}
    )
    _use_version(home, env, name, "inference", given)
    return out


def monitor(
    table: Table,
    out: Folder = None,
    *,
    query: str | None = None,
    join: Tables = (),
    curves: "Table | None" = None,
    model: str | int | Path = "champion",
    name: str | None = None,
    params: Tree | None = None,
    workspace: Folder = None,
    env: str | None = None,
) -> dict[str, Any]:
    """Write monitor.html and monitor.json, and return the latter with its `alarms`."""
    home = _workspace_for(model, workspace, env)
    inference = arguments.new_rows(table, query, join, curves, home) | {
        "model": arguments.model_name(model)
    }
    own: Tree = {"inference": inference}
    if out:
        own["monitoring.out"] = str(Path(out).resolve())
    catalog = _use_version(home, env, name, "monitoring", merged(nested(params or {}), nested(own)))
    return dict(catalog.load("monitor_summary"))


def window(
    adjust: Names | Mapping[str, Any],
    out: Folder = None,
    *,
    aim: str | float | None = None,
    model: str | int = "champion",
    name: str | None = None,
    params: Tree | None = None,
    workspace: Folder = None,
    env: str | None = None,
) -> dict[str, Any]:
    """Write window.html and window.json for the settings in `adjust`, and return the latter."""
    home = Workspace.trained(workspace, env)
    own = {
        "inference.model": arguments.model_name(model),
        "window.adjust": arguments.as_typed(adjust),
        "window.aim": aim,
        "window.out": out and str(Path(out).resolve()),
    }
    given = {key: value for key, value in own.items() if value not in (None, [])}
    catalog = _use_version(home, env, name, "window", merged(nested(params or {}), nested(given)))
    return dict(catalog.load("window_summary"))


def whatif(
    table: Table,
    set: Names | Mapping[str, Any],
    out: str | Path,
    *,
    query: str | None = None,
    join: Tables = (),
    curves: "Table | None" = None,
    model: str | int | Path = "champion",
    name: str | None = None,
    params: Tree | None = None,
    workspace: Folder = None,
    env: str | None = None,
) -> Path:
    """Score rows before and after some changes, such as "speed+=0.5" or {"gas": "argon"}."""
    home, out = _workspace_for(model, workspace, env), Path(out).resolve()
    own = {
        "inference": arguments.new_rows(table, query, join, curves, home)
        | {"model": arguments.model_name(model)},
        "whatif": {"out": str(out)} | ({"changes": arguments.as_typed(set)} if set else {}),
    }
    _use_version(home, env, name, "whatif", merged(nested(params or {}), own))
    return out


def load(
    model: str | int | Path = "champion",
    *,
    name: str | None = None,
    workspace: Folder = None,
    env: str | None = None,
) -> "Model":
    """The champion, the latest version, a numbered one, or a folder that `export` wrote."""
    from assay.model.model_file import load_model

    if flags.is_exported(model):
        return load_model(Path(str(model)))
    registry = _registry(workspace, env, name)
    return registry.load(registry.find(str(model)))


def runs(
    *, name: str | None = None, workspace: Folder = None, env: str | None = None
) -> "pd.DataFrame":
    """Every registered version, newest first, with its test result and its gate's verdict."""
    registry, home = _registry(workspace, env, name), Workspace.find(workspace)
    if home.exists:
        # While a training holds the lock, its run is alive.
        with suppress(AssayError), home.locked():
            registry.store.close_abandoned_runs()
    return registry.listing()


def promote(
    version: str | int, *, name: str | None = None, workspace: Folder = None, env: str | None = None
) -> str:
    """Make a version the champion whatever its gate said, or roll back to it."""
    registry = _registry(workspace, env, name)
    return registry.promote(registry.find(str(version)))


def export(
    folder: str | Path,
    *,
    model: str | int = "champion",
    name: str | None = None,
    workspace: Folder = None,
    env: str | None = None,
) -> Path:
    """Write a folder that scores on another machine. Its README says what to install."""
    registry = _registry(workspace, env, name)
    return registry.export(registry.find(str(model)), Path(folder).resolve())


def _registry(workspace: Folder, env: str | None, name: str | None) -> "Registry":
    from assay.project.store_access import open_registry

    return open_registry(workspace, env, name)


def _use_version(
    home: Workspace, env: str | None, name: str | None, pipeline: str, given: Tree
) -> "DataCatalog":
    from assay.project.launch import run_pipeline
    from assay.project.store_access import locating

    return run_pipeline(home, env, pipeline, merged(locating(home, name), given))


def _result(catalog: "DataCatalog") -> Result:
    from assay.model.registration import Registration
    from assay.model.release import released

    meta = catalog.load("run_meta")
    model = released(*map(catalog.load, ("model", "refit", "track_record")))
    return Result(
        metrics=catalog.load("holdout_metrics"),
        leaderboard=catalog.load("study").summary.selection.leaderboard,
        report=cast(Any, catalog["report"]).filepath,
        model=replace(model, registration=Registration(meta["name"], int(meta["version"]))),
        name=meta["name"],
        version=meta["version"],
        promoted=meta["promoted"],
        findings=meta["findings"],
    )


def _workspace_for(model: str | int | Path, workspace: Folder, env: str | None) -> Workspace:
    """An exported folder scores anywhere, with no workspace."""
    return (
        Workspace.find(workspace) if flags.is_exported(model) else Workspace.trained(workspace, env)
    )
