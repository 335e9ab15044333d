"""How a table's rows hang together, as far as a split has to respect it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from assay.tables.patterns import value_codes
from assay.tables.typing.cells import group_keys
from assay.tables.typing.roles import moments_of
from assay.tables.typing.typed_table import TypedTable


@dataclass(frozen=True)
class Structure:
    """Each array has an entry for every row. Groups are numbered, with -1 for a row in none."""

    groups: np.ndarray | None = None
    group_words: str = ""
    moments: np.ndarray | None = None
    order_words: str = "the order of the file"
    # A second grouping that cuts across the first, so that no fold can keep both whole.
    crossed: np.ndarray | None = None
    crossed_words: str = ""

    @classmethod
    def of(cls, table: TypedTable) -> Self:
        """What the roles of its columns say."""
        group, time = table.schema.name_of("group"), table.schema.time
        moments = moments_of(table.rows[time]) if time else None
        # Rows that share earlier rows must not be dealt out at random.
        if moments is None and (history := table.schema.history) and history.unit != (group or ""):
            moments = np.arange(len(table.rows), dtype=float)
        return cls(
            groups=value_codes(group_keys(table.rows[group])) if group else None,
            group_words=f'values of "{group}"' if group else "",
            moments=moments,
            order_words=f'"{time}"' if time else cls.order_words,
        )
