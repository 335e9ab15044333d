"""Kedro's project settings."""

from assay.project.configuration import LayeredConfigLoader
from assay.project.hooks.file_paths import FilePaths
from assay.project.session import AssaySession

SESSION_CLASS = AssaySession
CONFIG_LOADER_CLASS = LayeredConfigLoader
CONFIG_LOADER_ARGS: dict[str, str] = {}
# The hooks that belong to one run are added by its runner.
HOOKS = (FilePaths(),)
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
