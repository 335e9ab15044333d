"""Where work runs: on this machine's threads, or on a Dask cluster."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from functools import cache, partial
from itertools import islice
from typing import Any, Protocol

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from assay.errors import require_extra
from assay.parameters import Compute


class Workers(Protocol):
    count: int

    def each(
        self, work: Callable[[Any, Any], Any], shared: Any, items: Iterable[Any]
    ) -> Iterator[tuple[int, Any]]:
        """Yield each item's place and `work(shared, item)` as they finish."""

    def close(self) -> None: ...


def allowed_cores() -> int:
    """The cores that affinity, a container's quota and a Slurm job allow this process."""
    return min(cpu_count(), int(os.environ.get("SLURM_CPUS_PER_TASK") or cpu_count()))


_prepared = threading.local()
_libraries = cache(ThreadpoolController)


def on_one_thread(work: Callable[[Any, Any], Any], shared: Any, item: Any) -> Any:
    """Sums split over threads round differently, so each task keeps its libraries to one."""
    if not hasattr(_prepared, "limits"):
        _prepared.limits = _libraries().limit(limits=1)
    return work(shared, item)


def was_abandoned() -> bool:
    """Whether this thread's work is no longer wanted, as after Ctrl-C."""
    return hasattr(_prepared, "closed") and _prepared.closed.is_set()


class Threads:
    """The learners release the GIL. Threads share the table, and die with the process."""

    def __init__(self, count: int | None = None) -> None:
        self.count = count or allowed_cores()
        self._closed = threading.Event()
        prepare = partial(setattr, _prepared, "closed", self._closed)
        self._pool = ThreadPoolExecutor(self.count, initializer=prepare)

    def each(
        self, work: Callable[[Any, Any], Any], shared: Any, items: Iterable[Any]
    ) -> Iterator[tuple[int, Any]]:
        places = {
            self._pool.submit(on_one_thread, work, shared, item): place
            for place, item in enumerate(items)
        }
        try:
            for future in as_completed(places):
                yield places.pop(future), future.result()
        finally:
            for future in places:
                future.cancel()

    def close(self) -> None:
        self._closed.set()
        self._pool.shutdown(wait=False, cancel_futures=True)


def open_workers(settings: Compute) -> Workers:
    if settings.cluster is None:
        return Threads(settings.workers)
    require_extra("distributed", "cluster", "compute.cluster")
    from assay.learning.cluster import Cluster

    return Cluster(settings)


def in_order(
    workers: Workers, work: Callable[[Any, Any], Any], shared: Any, items: Iterable[Any]
) -> list[Any]:
    return [result for _, result in sorted(workers.each(work, shared, items), key=lambda r: r[0])]


def on_all_cores(work: Callable[[Any, Any], Any], shared: Any, items: Iterable[Any]) -> list[Any]:
    """On a worker, whose neighbours already fill the other cores, this is a plain loop."""
    if hasattr(_prepared, "limits"):
        return [work(shared, item) for item in items]
    with closing(Threads()) as threads:
        return in_order(threads, work, shared, items)


def streamed(
    workers: Workers, work: Callable[[Any, Any], Any], shared: Any, items: Iterator[Any]
) -> Iterator[Any]:
    """Results in order, with only a few items in memory at a time."""
    while window := list(islice(items, 2 * workers.count)):
        yield from in_order(workers, work, shared, window)
