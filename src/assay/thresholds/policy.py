"""What a threshold should achieve, as users write it."""

import math
from dataclasses import dataclass
from typing import Any

from assay.errors import AssayError
from assay.storage import stored

DEFAULT_POLICY = "max-f1"
# The figure that each kind of promise is about.
PROMISES = {"recall": "recall", "precision": "precision", "escapes": "outgoing_defect_rate"}


@stored("Policy")
@dataclass(frozen=True)
class Policy:
    kind: str  # max-f1, fixed, cost, capacity, or a promise
    figures: list[float]

    def __str__(self) -> str:
        figures = ",".join(f"{figure:g}" for figure in self.figures)
        if self.kind == "fixed":
            return figures
        return f"{self.kind}:{figures}" if figures else self.kind

    @property
    def break_even(self) -> float:
        """Under a cost policy, the probability from which a flag costs less than none."""
        miss_cost, false_call_cost = self.figures
        return false_call_cost / (miss_cost + false_call_cost)

    def cost(self, *, missed: Any, false_calls: Any) -> Any:
        """Under a cost policy, for shares or for arrays of them."""
        miss_cost, false_call_cost = self.figures
        return miss_cost * missed + false_call_cost * false_calls

    def cost_without_a_model(self, defect_rate: float) -> dict[str, float]:
        """Under a cost policy, for one part."""
        return {
            "reviewing everything": self.cost(missed=0, false_calls=1 - defect_rate),
            "reviewing nothing": self.cost(missed=defect_rate, false_calls=0),
        }

    @classmethod
    def parse(cls, text: str) -> "Policy":
        kind, colon, rest = text.strip().lower().partition(":")
        if kind == DEFAULT_POLICY and not colon:
            return cls(kind, [])
        if not colon:
            kind, rest = "fixed", kind
        try:
            figures = [float(figure) for figure in rest.split(",")]
        except ValueError:
            figures = []
        match kind, figures:
            case "cost", [_, _] if all(0 < cost < math.inf for cost in figures):
                return cls(kind, figures)
            case _, [share] if kind in ("fixed", "capacity", *PROMISES) and 0 < share < 1:
                return cls(kind, figures)
        raise AssayError(
            f'"{text}" is no threshold policy. Use max-f1, a number such as 0.25, '
            "cost:MISS,FALSE_CALL, capacity:0.05, recall:0.95, precision:0.8 or escapes:0.01. "
            "Shares lie between 0 and 1, and costs above 0."
        )
