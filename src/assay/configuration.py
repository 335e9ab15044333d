"""Loading settings in layers: Assay's base, the workspace's, the environment, local, flags."""

import os
import warnings
from copy import deepcopy
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

import yaml
from kedro.config import AbstractConfigLoader, MissingConfigException, OmegaConfigLoader
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from assay.errors import AssayError, suggestion
from assay.flags import Tree, merged
from assay.parameters import Parameters
from assay.workspace import PACKAGED_CONF, Workspace

NO_CREDENTIALS: Tree = {"mlflow": {}, "storage": {}}


class LayeredConfigLoader(AbstractConfigLoader):
    """The catalog reads any parameter as ${setting:a.b}, and YAML any variable as ${env:NAME}."""

    def __init__(
        self, conf_source: str | Path, env: str | None = None, runtime_params: Tree | None = None
    ) -> None:
        super().__init__(conf_source, env, runtime_params)
        conf = Path(conf_source).resolve()
        self.workspace = Workspace(conf.parent)
        names = dict.fromkeys(["base", env or "local", "local"])
        folders = dict.fromkeys(root / name for name in names for root in (PACKAGED_CONF, conf))
        # In the source tree the packaged conf is the checkout's, whose local folder is its own.
        self.layers = [f for f in folders if f.is_dir() and (f.name != "local" or f.parent == conf)]
        if env not in (None, "local", *(layer.name for layer in self.layers)):
            known = {f.name for root in (PACKAGED_CONF, conf) for f in root.glob("*/")}
            raise AssayError(f'{conf} has no environment "{env}". {suggestion(env or "", known)}')

    def __getitem__(self, key: str) -> Tree:
        if key == "parameters":
            return deepcopy(self._given)
        if key == "credentials":
            return merged(NO_CREDENTIALS, *self._read(key, self.layers))
        return {
            name: entry for layer in self._read(key, self.layers) for name, entry in layer.items()
        }

    @cached_property
    def parameters(self) -> Parameters:
        for file in (file for layer in self.layers for file in layer.glob("*.y*ml")):
            if file.stem.casefold() in ("params", "param", "parameter", "settings", "config"):
                raise AssayError(f"{file} would be ignored. Rename it to parameters.yml.")
        return Parameters.checked(self._unchecked)

    @cached_property
    def defaults(self) -> Tree:
        return Parameters.checked(self._read("parameters", self.layers[:1])[0]).model_dump()

    @cached_property
    def _given(self) -> Tree:
        return self.parameters.model_dump()

    @cached_property
    def _unchecked(self) -> Tree:
        files = merged(*self._read("parameters", self.layers))
        # The flags describe one table's run. An environment with a table of its own is another.
        chosen = self._read(
            "parameters", [layer for layer in self.layers if layer.name == self.env]
        )
        other_table = (merged(*chosen).get("table") or {}).get("path")
        applies = (files | self.runtime_params).get("use_saved_flags") and not other_table
        return merged(files, self.workspace.saved_flags() if applies else {}, self.runtime_params)

    def _setting(self, key: str) -> Any:
        return reduce(dict.__getitem__, key.split("."), self["parameters"])

    def _read(self, key: str, layers: list[Path]) -> list[Tree]:
        if key == "catalog":
            # Read before the catalog is, so that a bad setting is reported as itself.
            self["parameters"]
        trees = []
        for layer in layers:
            try:
                with warnings.catch_warnings(action="ignore"):
                    OmegaConf.register_new_resolver("setting", self._setting, replace=True)
                    OmegaConf.register_new_resolver("env", os.environ.get, replace=True)
                    trees.append(OmegaConfigLoader(layer)[key])
            except MissingConfigException:
                continue
            except (yaml.YAMLError, OmegaConfBaseException, ValueError, AttributeError) as error:
                reason = " ".join(str(error.__cause__ or error).split()).rstrip(".")
                raise AssayError(
                    f"A {key} file in {layer} cannot be read: {reason}. Correct it."
                ) from None
        return trees
