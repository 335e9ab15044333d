"""Workers on this machine's threads."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from functools import cache, partial
from typing import Any

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from assay.compute.workers import in_order


def allowed_cores() -> int:
    """The cores that affinity, a container's quota and a Slurm job allow this process."""
    return min(cpu_count(), int(os.environ.get("SLURM_CPUS_PER_TASK") or cpu_count()))


_this_thread = threading.local()
_libraries = cache(ThreadpoolController)


def on_one_thread(work: Callable[[Any, Any], Any], shared: Any, item: Any) -> Any:
    """Sums split over threads round differently, so each task keeps its libraries to one."""
    if not hasattr(_this_thread, "limits"):
        _this_thread.limits = _libraries().limit(limits=1)
    return work(shared, item)


def was_abandoned() -> bool:
    """Whether this thread's work is no longer wanted, as after Ctrl-C."""
    return hasattr(_this_thread, "closed") and _this_thread.closed.is_set()


class Threads:
    """The learners release the GIL. Threads share the table, and die with the process."""

    def __init__(self, count: int | None = None) -> None:
        self.count = count or allowed_cores()
        self._closed = threading.Event()
        prepare = partial(setattr, _this_thread, "closed", self._closed)
        self._pool = ThreadPoolExecutor(self.count, initializer=prepare)

    def each(
        self, work: Callable[[Any, Any], Any], shared: Any, items: Iterable[Any]
    ) -> Iterator[tuple[int, Any]]:
        indices = {
            self._pool.submit(on_one_thread, work, shared, item): index
            for index, item in enumerate(items)
        }
        try:
            for future in as_completed(indices):
                yield indices.pop(future), future.result()
        finally:
            for future in indices:
                future.cancel()

    def close(self) -> None:
        self._closed.set()
        self._pool.shutdown(wait=False, cancel_futures=True)


def on_all_cores(work: Callable[[Any, Any], Any], shared: Any, items: Iterable[Any]) -> list[Any]:
    """On a worker, whose neighbours already fill the other cores, this is a plain loop."""
    if hasattr(_this_thread, "limits"):
        return [work(shared, item) for item in items]
    with closing(Threads()) as threads:
        return in_order(threads, work, shared, items)
