"""Loading settings in layers: Assay's base, the workspace's, the environment, local, flags."""

import os
import warnings
from collections.abc import Callable
from copy import deepcopy
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

import yaml
from kedro.config import AbstractConfigLoader, MissingConfigException, OmegaConfigLoader
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from assay.errors import AssayError, suggestion
from assay.parameters.sections import Parameters
from assay.parameters.trees import Tree, merged
from assay.parameters.versions import RunSettings
from assay.project.extensions import team_parameters
from assay.project.retraining import as_the_champion
from assay.project.workspace import PACKAGED_CONF, Workspace
from assay.tracking.registry import Registry
from assay.tracking.store import Store

NO_CREDENTIALS: Tree = {"mlflow": {}, "storage": {}, "database": {}}
MISNAMED_FILES = ("params", "param", "parameter", "settings", "config")


class LayeredConfigLoader(AbstractConfigLoader):
    """The catalog reads any parameter as ${setting:a.b}, and YAML any variable as ${env:NAME}."""

    def __init__(
        self, conf_source: str | Path, env: str | None = None, runtime_params: Tree | None = None
    ) -> None:
        super().__init__(conf_source, env, runtime_params)
        conf = Path(conf_source).resolve()
        self.workspace = Workspace(conf.parent)
        self.layers = _layers(conf, env)

    def __getitem__(self, key: str) -> Tree:
        if key == "parameters":
            return deepcopy(self._all_parameters)
        if key == "credentials":
            return merged(NO_CREDENTIALS, *self._read(key, self.layers))
        # Read before the catalog is, so that a bad setting is reported as itself.
        self["parameters"]
        # A later layer's entry replaces an earlier one whole.
        return {
            name: entry for layer in self._read(key, self.layers) for name, entry in layer.items()
        }

    @cached_property
    def defaults(self) -> Tree:
        return Parameters.checked(self._read("parameters", self.layers[:1])[0]).model_dump()

    @cached_property
    def run_settings(self) -> RunSettings:
        own = {key: value for key, value in self._given.items() if key not in self._team_parameters}
        run = RunSettings(
            Parameters.checked(own),
            self.defaults,
            self._from_files,
            self.runtime_params,
            self._saved_flags,
        )
        return (
            as_the_champion(run, self.registry(run.parameters)) if run.parameters.retrain else run
        )

    def registry(self, parameters: Parameters) -> Registry:
        store = Store(self.workspace.store, parameters.tracking.uri, self["credentials"]["mlflow"])
        return Registry(store, parameters.name)

    @cached_property
    def _from_files(self) -> Tree:
        for layer in self.layers:
            for file in layer.glob("*.y*ml"):
                if file.stem.casefold() in MISNAMED_FILES:
                    raise AssayError(f"{file} would be ignored. Rename it to parameters.yml.")
        return merged(*self._read("parameters", self.layers[1:]))

    @cached_property
    def _given(self) -> Tree:
        return merged(self.defaults, self._from_files, self._saved_flags, self.runtime_params)

    @cached_property
    def _saved_flags(self) -> Tree:
        given = self.defaults | self._from_files | self.runtime_params
        if not given["use_saved_flags"] or self._env_names_a_table():
            return {}
        saved = self.workspace.saved_flags()
        if given["retrain"]:
            # The last training may have been turned down. It only says where the champion is.
            return {key: saved[key] for key in ("name", "tracking") if key in saved}
        return saved

    def _env_names_a_table(self) -> bool:
        """The saved flags describe one table's run. Such an environment describes another."""
        layers = [layer for layer in self.layers if layer.name == self.env]
        table = merged(*self._read("parameters", layers)).get("table")
        return isinstance(table, dict) and bool(table.get("path"))

    @cached_property
    def _team_parameters(self) -> Tree:
        unknown = self._given.keys() - Parameters.model_fields.keys()
        return {
            key: self._given[key] for key in team_parameters(self.workspace, self.layers, unknown)
        }

    @cached_property
    def _all_parameters(self) -> Tree:
        return self.run_settings.parameters.model_dump() | self._team_parameters

    def _setting(self, key: str) -> Any:
        return reduce(dict.__getitem__, key.split("."), self["parameters"])

    def _read(self, key: str, layers: list[Path]) -> list[Tree]:
        shared = {} if key == "globals" else self._globals
        # Kedro would merge these into each layer's parameters, where they must stay apart.
        runtime_params = {} if key == "parameters" else self.runtime_params
        resolvers: dict[str, Callable] = {
            "setting": self._setting,
            "run_settings": lambda: self.run_settings,
            "env": os.environ.get,
        }
        trees = []
        for layer in layers:
            try:
                with warnings.catch_warnings(action="ignore"):
                    for name, resolver in resolvers.items():
                        OmegaConf.register_new_resolver(name, resolver, replace=True)
                    loader = OmegaConfigLoader(layer, runtime_params=runtime_params)
                    if shared:
                        loader["globals"] = shared
                    trees.append(loader[key])
            except MissingConfigException:
                continue
            except (yaml.YAMLError, OmegaConfBaseException, ValueError, AttributeError) as error:
                reason = " ".join(str(error.__cause__ or error).split()).rstrip(".")
                raise AssayError(
                    f"A {key} file in {layer} cannot be read: {reason}. Correct it."
                ) from None
        return trees

    @cached_property
    def _globals(self) -> Tree:
        layers = [layer for layer in self.layers if (layer / "globals.yml").exists()]
        return merged(*self._read("globals", layers))


def _layers(conf: Path, env: str | None) -> list[Path]:
    """The folders to read, the weakest first."""
    shared = ["base"] if env in (None, "local") else ["base", str(env)]
    folders = [root / name for name in shared for root in (PACKAGED_CONF, conf)]
    if not any(folder.is_dir() for folder in folders[-2:]):
        known = {folder.name for root in (PACKAGED_CONF, conf) for folder in root.glob("*/")}
        raise AssayError(f'{conf} has no environment "{env}". {suggestion(str(env), known)}')
    # In the source tree the packaged conf is the checkout's, whose local folder is its own.
    folders.append(conf / "local")
    return [folder for folder in dict.fromkeys(folders) if folder.is_dir()]
