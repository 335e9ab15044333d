"""Workers on a Dask cluster: a given scheduler's, or Slurm jobs started through dask-jobqueue."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from distributed import Client, WorkerPlugin, as_completed, get_worker

from assay.compute.threads import on_one_thread
from assay.errors import AssayError
from assay.parameters.sections import ComputeSettings

CONNECT_SECONDS = 4
FIRST_WORKER_SECONDS = 30


class _Shared(WorkerPlugin):
    """Reaches each worker once, and also any worker that joins later or replaces a dead one."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _run(work: Callable[[Any, Any], Any], plugin: str, item: Any) -> Any:
    return on_one_thread(work, get_worker().plugins[plugin].value, item)


def slurm_cluster(settings: dict[str, Any]) -> Any:
    from dask_jobqueue import SLURMCluster

    options: dict[str, Any] = {"scheduler_options": {"dashboard": False}}
    options |= {name: value for name, value in settings.items() if name != "jobs"}
    try:
        return SLURMCluster(**options)
    except (TypeError, ValueError, RuntimeError) as error:
        raise AssayError(
            f"compute.slurm was refused: {error.__cause__ or error}. See conf/cluster."
        ) from error


class Cluster:
    def __init__(self, settings: ComputeSettings) -> None:
        self._slurm = slurm_cluster(settings.slurm) if settings.cluster == "slurm" else None
        self._shared: tuple[Any, str] | None = None
        try:
            self._client = Client(
                self._slurm or settings.cluster, timeout=CONNECT_SECONDS, set_as_default=False
            )
            if self._slurm:
                self._slurm.scale(jobs=settings.slurm.get("jobs", 2))
            # A Slurm job may wait in the queue for as long as the queue likes.
            self._client.wait_for_workers(1, timeout=None if self._slurm else FIRST_WORKER_SECONDS)
        except (OSError, ValueError) as error:
            raise AssayError(
                f"No Dask scheduler with a worker answers at {settings.cluster}. Start them, "
                "correct the address, or leave out --cluster to run on this machine."
            ) from error
        self.count = sum(self._client.nthreads().values())

    def each(
        self, work: Callable[[Any, Any], Any], shared: Any, items: Iterable[Any]
    ) -> Iterator[tuple[int, Any]]:
        plugin = self._share(shared)
        indices = {
            self._client.submit(_run, work, plugin, item, pure=False, priority=-index): index
            for index, item in enumerate(items)
        }
        for future in as_completed(list(indices), loop=self._client.loop):
            yield indices.pop(future), future.result()
            future.release()

    def _share(self, value: Any) -> str:
        if self._shared is None or self._shared[0] != value:
            self._unshare()
            self._shared = (value, f"assay-{uuid.uuid4().hex}")
            self._client.register_plugin(_Shared(value), name=self._shared[1])
        return self._shared[1]

    def _unshare(self) -> None:
        if self._shared:
            self._client.unregister_worker_plugin(self._shared[1])

    def close(self) -> None:
        self._unshare()
        self._client.close()
        if self._slurm:
            self._slurm.close()
