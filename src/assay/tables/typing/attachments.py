"""How other tables were attached to the rows in training, so that scoring can do the same."""

from dataclasses import asdict, dataclass, field
from typing import Any

from assay.storage import stored


@stored("JoinTimes")
@dataclass(frozen=True)
class JoinTimes:
    """Each side's time column, with its clock if that stands apart."""

    own: list[str]
    joined: list[str]
    are_dates: bool
    within: float  # seconds for dates, and otherwise the column's own unit


@dataclass(frozen=True, kw_only=True)
class Link:
    """How the parts find their rows in another table. Scoring decides none of this anew."""

    keys: dict[str, str]  # from the parts' columns to the other table's
    dated: list[str] = field(default_factory=list)  # those of the parts' columns that hold dates
    is_strict: bool = False  # whether 007 was never 7, nor A1 a1
    own_day_first: bool | None = None
    # How the other table was written.
    day_first: bool | None = None
    decimal: str | None = None


@stored("Join")
@dataclass(frozen=True, kw_only=True)
class Join(Link):
    table: str
    columns: dict[str, str]  # from the model's names to the joined table's headers
    times: JoinTimes | None = None
    usually_matches: bool = True

    @property
    def own_links(self) -> list[str]:
        return [*self.keys, *(self.times.own if self.times else [])]

    @property
    def joined_links(self) -> list[str]:
        return [*self.keys.values(), *(self.times.joined if self.times else [])]

    def contract(self, needed: list[str]) -> dict[str, Any]:
        columns = [name for name in self.columns if name in needed]
        return {
            "table": self.table,
            "on": list(self.keys),
            "by_time": asdict(self.times) if self.times else None,
            "columns": columns,
            "needed_for_scoring": bool(columns),
        }


@stored("LongForm")
@dataclass(frozen=True, kw_only=True)
class LongForm(Link):
    """A table with a row for each reading."""

    step: str | None
    channels: list[str]
    is_named_by_file: bool = False  # whether each part had a file, whose name was its key

    @property
    def headers(self) -> list[str]:
        return [*self.keys.values(), *([self.step] if self.step else []), *self.channels]

    def contract(self) -> dict[str, Any]:
        return {"on": list(self.keys.values()), "step": self.step, "channels": self.channels}
