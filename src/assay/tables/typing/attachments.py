"""How other tables were attached to the rows in training, so that scoring can do the same."""

from dataclasses import asdict, dataclass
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


@stored("Join")
@dataclass(frozen=True)
class Join:
    """Each mapping leads from the model's name for a column to its header in the joined table."""

    table: str
    keys: dict[str, str]
    columns: dict[str, str]
    times: JoinTimes | None = None
    # Whether the training tables told 007 from 7, or A1 from a1.
    is_strict: bool = False
    usually_matches: bool = True
    decimal: str | None = None
    day_first: bool | None = None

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
@dataclass(frozen=True)
class LongForm:
    """A table with a row for each reading. `keys` maps the parts' columns to its own."""

    keys: dict[str, str]
    step: str | None
    channels: list[str]
    is_named_by_file: bool = False  # whether each part had a file, whose name was its key
    is_strict: bool = False
    decimal: str | None = None
    day_first: bool | None = None

    @property
    def headers(self) -> list[str]:
        return [*self.keys.values(), *([self.step] if self.step else []), *self.channels]

    def contract(self) -> dict[str, Any]:
        return {"on": list(self.keys.values()), "step": self.step, "channels": self.channels}
