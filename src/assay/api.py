"""The Python functions. Each only sets parameters and runs pipelines, or asks the registry."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from assay import flags
from assay.errors import AssayError
from assay.files import replacing
from assay.flags import Tree
from assay.tracking import embedded
from assay.workspace import PACKAGED_CONF, Workspace

if TYPE_CHECKING:
    import pandas as pd
    from kedro.io import DataCatalog

    from assay.model.model import Model
    from assay.tracking.registry import Registry

Table: TypeAlias = "pd.DataFrame | str | Path"
Folder = str | Path | None
Names = str | Sequence[str]

os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(PACKAGED_CONF / "logging.yml"))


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
    positive: Names = (),
    task: str | None = None,
    group: str | None = None,
    time: str | None = None,
    id: Names = (),
    drop: Names = (),
    keep: Names = (),
    split: str | None = None,
    test: "Table | None" = None,
    metric: str | None = None,
    threshold: str | float | None = None,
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
    given |= {
        "table": _location(table, home),
        "test": test if test is None else _location(test, home),
    }
    settings = flags.merged(flags.nested(params or {}), flags.from_flags(**given))
    home.create()
    if is_new and not env and "tracking" not in settings:
        # On another core, while this one imports.
        embedded.begin_creating(home.store)
    result = _result(home, _run(home, env, "__default__", settings))
    home.save_flags(settings, result.name)
    return result


def threshold(
    policy: str | float,
    *,
    name: str | None = None,
    params: Tree | None = None,
    workspace: Folder = None,
    env: str | None = None,
) -> Result:
    """Register the champion again with another threshold policy. Nothing is fitted."""
    home = trained_workspace(workspace, env)
    change = flags.merged(flags.nested(params or {}), flags.from_flags(threshold=policy))
    result = _result(home, _run(home, env, "threshold", _later_settings(home, name, change)))
    if trained_with := home.saved_flags(result.name):
        home.save_flags(flags.merged(trained_with, change), result.name)
    return result


def predict(
    table: str | Path,
    out: str | Path,
    *,
    model: str | int | Path = "champion",
    explain: bool = False,
    cluster: str | None = None,
    name: str | None = None,
    params: Tree | None = None,
    workspace: Folder = None,
    env: str | None = None,
) -> Path:
    """Score a file of any size into another. For a data frame, use `load(...).predict`."""
    home, out = trained_workspace(workspace, env, model), Path(out).resolve()
    inference = {"table": _location(table, home), "out": str(out), "model": _model(model)}
    change = flags.merged(flags.nested(params or {}), flags.from_flags(cluster=cluster))
    change = flags.merged(change, {"inference": inference | {"explain": explain}})
    _run(home, env, "inference", _later_settings(home, name, change))
    return out


def monitor(
    table: Table,
    out: Folder = None,
    *,
    model: str | int | Path = "champion",
    name: str | None = None,
    params: Tree | None = None,
    workspace: Folder = None,
    env: str | None = None,
) -> dict[str, Any]:
    """Write monitor.html and monitor.json, and return the latter with its `alarms`."""
    home = trained_workspace(workspace, env, model)
    change = {"inference.table": _location(table, home), "inference.model": _model(model)}
    change |= {"monitoring.out": str(Path(out).resolve())} if out else {}
    settings = _later_settings(home, name, flags.nested((params or {}) | change))
    return dict(_run(home, env, "monitoring", settings).load("monitor_summary"))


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
    registry = open_registry(workspace, env, name)
    return registry.load(registry.find(str(model)))


def runs(
    *, name: str | None = None, workspace: Folder = None, env: str | None = None
) -> "pd.DataFrame":
    """Every registered version, newest first, with its test result and its gate's verdict."""
    return open_registry(workspace, env, name).listing()


def promote(
    version: str | int, *, name: str | None = None, workspace: Folder = None, env: str | None = None
) -> str:
    """Make a version the champion whatever its gate said, or roll back to it."""
    registry = open_registry(workspace, env, name)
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
    registry = open_registry(workspace, env, name)
    return registry.export(registry.find(str(model)), Path(folder).resolve())


def open_registry(workspace: Folder, env: str | None, name: str | None) -> "Registry":
    from assay.configuration import LayeredConfigLoader
    from assay.tracking.registry import Registry
    from assay.tracking.store import Store

    home = trained_workspace(workspace, env)
    settings = _later_settings(home, name, {})
    conf = LayeredConfigLoader(home.path / "conf", env or os.environ.get("KEDRO_ENV"), settings)
    store = Store(home.store, conf.parameters.tracking.uri, conf["credentials"]["mlflow"])
    return Registry(store, conf.parameters.name)


def _run(home: Workspace, env: str | None, pipeline: str, settings: Tree) -> "DataCatalog":
    from kedro.framework.project import configure_project
    from kedro.runner import SequentialRunner

    from assay.session import AssaySession

    configure_project("assay")
    settings = settings | {"use_saved_flags": False}
    session: Any = AssaySession.create(home.path, False, env, settings)
    session.run(pipeline_names=[pipeline], runner=SequentialRunner())
    return session.catalog


def _result(home: Workspace, catalog: "DataCatalog") -> Result:
    meta = catalog.load("run_meta")
    return Result(
        metrics=catalog.load("holdout_metrics"),
        leaderboard=catalog.load("study").selection.leaderboard,
        report=home.path / meta["artifacts"]["report.html"],
        model=catalog.load("model"),
        **{key: meta[key] for key in ("name", "version", "promoted", "findings")},
    )


def trained_workspace(workspace: Folder, env: str | None, model: object = "champion") -> Workspace:
    """A team's server and an exported folder serve from anywhere, with no workspace."""
    home = Workspace.find(workspace)
    if not (home.exists or env or os.environ.get("KEDRO_ENV") or flags.is_exported(model)):
        raise AssayError(
            f"{home.path} is no Assay workspace. Run `assay train` first, or give --workspace."
        )
    return home


def _later_settings(home: Workspace, name: str | None, change: Tree) -> Tree:
    """Training's flags still hold, except for those that chose a model or a machine."""
    kept = {
        key: value
        for key, value in home.saved_flags(name).items()
        if key not in ("name", "compute")
    }
    # A name that this workspace never trained may still be on its team's server.
    kept = {key: value for key, value in home.saved_flags().items() if key == "tracking"} | kept
    return flags.merged(kept, change, flags.from_flags(name=name), {"use_saved_flags": False})


def _model(model: str | int | Path) -> str:
    return str(Path(str(model)).resolve() if flags.is_exported(model) else model)


def _location(table: Table, home: Workspace) -> str:
    """An absolute path or a URI. A data frame is saved, so that the run can be repeated."""
    if isinstance(table, str | Path):
        if "://" in str(table):
            return str(table)
        if not (path := Path(table).expanduser().resolve()).exists():
            raise AssayError(f"There is no file {table}. Check the path.")
        return str(path)
    from assay.tables.writing import frame_as_parquet

    content = frame_as_parquet(table)
    path = (
        home.path / "data" / "01_raw" / f"frame_{hashlib.sha256(content).hexdigest()[:8]}.parquet"
    )
    home.create()
    with replacing(path) as draft:
        draft.write_bytes(content)
    return str(path)
