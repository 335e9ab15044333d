"""One Kedro run, with the hooks that it needs and everything closed whichever way it ends."""

import errno
import warnings
from contextlib import ExitStack, chdir
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.framework.session import KedroSession
from kedro.io import DataCatalog

from assay.errors import AssayError, suggestion
from assay.hooks.freshness import Freshness
from assay.hooks.preflight import Preflight
from assay.hooks.terminal import Terminal
from assay.pipeline_registry import register_pipelines

VIZ_PLUGINS = ("kedro-dataset-stats", "pipeline-run-hook")


class AssaySession(KedroSession):
    catalog: DataCatalog

    def run(self, *args: Any, **options: Any) -> dict[str, Any]:
        known = register_pipelines()
        for name in set(options.get("pipeline_names") or []) - known.keys():
            raise AssayError(f'There is no pipeline "{name}". {suggestion(name, known)}')
        with ExitStack() as cleanup:
            cleanup.enter_context(warnings.catch_warnings(action="ignore"))
            # Hooks registered later are called first.
            for hook in (self, Terminal(cleanup), Freshness(), Preflight(cleanup)):
                self._hook_manager.register(hook)
            if options.get("pipeline_names") in (None, [], ["__default__"]):
                # kedro-viz writes its run status into the project that it finds from here.
                cleanup.enter_context(chdir(self._project_path))
            else:
                for name in VIZ_PLUGINS:
                    self._hook_manager.unregister(name=name)
            try:
                return super().run(*args, **options)
            except Exception as error:
                if (plain := _plain_cause(error)) and plain is not error:
                    raise plain from None
                raise

    @hook_impl
    def after_catalog_created(self, catalog: DataCatalog) -> None:
        self.catalog = catalog


def _plain_cause(error: BaseException | None) -> AssayError | None:
    """Kedro wraps whatever a dataset raises, and MLflow whatever its database does."""
    while error and not isinstance(error, AssayError):
        if getattr(error, "errno", None) == errno.ENOSPC or "disk is full" in str(error):
            return AssayError("The workspace's disk is full. Free some space and run again.")
        error = error.__cause__ or error.__context__
    return error if isinstance(error, AssayError) else None
