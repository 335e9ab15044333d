"""One Kedro run: what may be asked for, and errors in words that a user can act on."""

import errno
import warnings
from contextlib import chdir, nullcontext
from typing import Any

from kedro.framework.project import pipelines
from kedro.framework.session import KedroSession
from kedro.runner import AbstractRunner, ParallelRunner, SequentialRunner, ThreadRunner

from assay.errors import AssayError, suggestion
from assay.project.runner import DEFAULT, WorkspaceRunner
from assay.project.workspace import Workspace


class AssaySession(KedroSession):
    def run(  # type: ignore[override]
        self,
        *,
        pipeline_names: list[str] | None = None,
        runner: AbstractRunner | None = None,
        **options: Any,
    ) -> dict[str, Any]:
        if isinstance(runner, ThreadRunner | ParallelRunner):
            raise AssayError(
                "Assay spreads the fits inside each node over all cores, so it takes no "
                f"{type(runner).__name__}: leave out --runner."
            )
        names = pipeline_names or [options.pop("pipeline_name", None) or DEFAULT]
        for name in names:
            if name not in pipelines:
                raise AssayError(f'There is no pipeline "{name}". {suggestion(name, pipelines)}')
        workspace = Workspace(self.store["project_path"])
        self.runner = WorkspaceRunner(runner or SequentialRunner(), workspace, names)
        # kedro-viz writes its run status into the project that it finds from the current folder.
        folder = chdir(workspace.path) if names == [DEFAULT] else nullcontext()
        with warnings.catch_warnings(action="ignore"), folder:
            try:
                return super().run(pipeline_names=names, runner=self.runner, **options)
            except Exception as error:
                plain = _plain_cause(error)
                if plain is None or plain is error:
                    raise
                raise plain from None


def _plain_cause(error: BaseException | None) -> AssayError | None:
    """Kedro wraps whatever a dataset raises, and MLflow whatever its database does."""
    while error and not isinstance(error, AssayError):
        if getattr(error, "errno", None) == errno.ENOSPC or "disk is full" in str(error):
            return AssayError("The workspace's disk is full. Free some space and run again.")
        error = error.__cause__ or error.__context__
    return error if isinstance(error, AssayError) else None
