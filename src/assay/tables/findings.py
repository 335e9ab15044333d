"""Something that a reader should know before trusting the model."""

from dataclasses import dataclass, field
from typing import Literal

from assay.storage import stored

Severity = Literal["blocking", "warning", "note"]  # the gravest first
# The codes that the gate asks for by name.
SPLIT_FLATTERS, SPLIT_TRUSTED = "split_flatters", "split_trusted"


@stored("Finding")
@dataclass(frozen=True)
class Finding:
    """The message gives the numbers and the remedy. A blocking finding stops promotion."""

    code: str
    message: str
    columns: list[str] = field(default_factory=list)
    severity: Severity = "warning"
