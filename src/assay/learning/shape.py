"""All that planning may know about a table."""

from dataclasses import dataclass, replace
from typing import Self

from assay.tasks.base import Task


@dataclass(frozen=True)
class TableShape:
    task: Task
    rows: int  # that one fold's model learns from
    numbers: int
    categories: int
    width: int  # after one-hot encoding
    folds: int
    skewed_target: bool

    @property
    def columns(self) -> int:
        return self.numbers + self.categories

    def narrowed(self, most_numbers: int | None) -> Self:
        dropped = max(0, self.numbers - most_numbers) if most_numbers else 0
        return replace(self, numbers=self.numbers - dropped, width=self.width - dropped)
