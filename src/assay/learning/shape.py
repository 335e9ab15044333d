"""All that planning may know about a table."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

from assay.tasks.base import Task

# Everything; all but history; without any details; and with only the curves' own traces.
Inputs = Literal["all", "row", "overview", "trace"]


@dataclass(frozen=True)
class TableShape:
    task: Task
    rows: int  # that one fold's model learns from
    numbers: int
    categories: int
    width: int  # after one-hot encoding
    folds: int
    skewed_target: bool
    # How many of the numbers each choice of a candidate's `inputs` leaves.
    numbers_of: dict[Inputs, int] = field(default_factory=dict)

    @property
    def columns(self) -> int:
        return self.numbers + self.categories

    @property
    def has_history(self) -> bool:
        return self.of("row").numbers < self.numbers

    @property
    def has_curves(self) -> bool:
        return self.of("overview").numbers < self.of("row").numbers

    @property
    def has_details(self) -> bool:
        return self.has_curves or self.has_history

    def of(self, inputs: Inputs) -> Self:
        dropped = max(0, self.numbers - self.numbers_of.get(inputs, self.numbers))
        return replace(self, numbers=self.numbers - dropped, width=self.width - dropped)

    def narrowed(self, most_numbers: int | None) -> Self:
        dropped = max(0, self.numbers - most_numbers) if most_numbers else 0
        return replace(self, numbers=self.numbers - dropped, width=self.width - dropped)
