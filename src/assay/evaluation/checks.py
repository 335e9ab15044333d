"""One condition of the gate."""

from dataclasses import dataclass

from assay.storage import stored


@stored("Check")
@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    message: str
