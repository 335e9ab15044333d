"""Kedro's project settings."""

from assay.configuration import LayeredConfigLoader
from assay.session import AssaySession

SESSION_CLASS = AssaySession
CONFIG_LOADER_CLASS = LayeredConfigLoader
CONFIG_LOADER_ARGS: dict[str, str] = {}
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
