"""What every kind of workers offers, and getting their results in order."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, Protocol


class Workers(Protocol):
    count: int

    def each(
        self, work: Callable[[Any, Any], Any], shared: Any, items: Iterable[Any]
    ) -> Iterator[tuple[int, Any]]:
        """Yield each item's index and `work(shared, item)` as they finish."""

    def close(self) -> None: ...


def in_order(
    workers: Workers, work: Callable[[Any, Any], Any], shared: Any, items: Iterable[Any]
) -> list[Any]:
    results = dict(workers.each(work, shared, items))
    return [results[index] for index in range(len(results))]


def streamed(
    workers: Workers, work: Callable[[Any, Any], Any], shared: Any, items: Iterator[Any]
) -> Iterator[Any]:
    """Results in order, with only a few items in memory at a time."""
    while window := list(islice(items, 2 * workers.count)):
        yield from in_order(workers, work, shared, window)
