"""What a threshold should achieve, as users write it."""

from dataclasses import dataclass

from assay.errors import AssayError
from assay.storage import stored

DEFAULT_POLICY = "max-f1"
PROMISES = ("recall", "precision")


@stored
@dataclass(frozen=True)
class Policy:
    kind: str  # max-f1, fixed, cost, capacity, recall or precision
    figures: list[float]

    def __str__(self) -> str:
        figures = ",".join(f"{figure:g}" for figure in self.figures)
        return figures if self.kind == "fixed" else f"{self.kind}:{figures}".rstrip(":")

    @classmethod
    def parse(cls, text: str) -> "Policy":
        kind, colon, rest = text.strip().lower().partition(":")
        if kind == DEFAULT_POLICY and not colon:
            return cls(kind, [])
        kind, rest = (kind, rest) if colon else ("fixed", kind)
        try:
            figures = [float(figure) for figure in rest.split(",")]
        except ValueError:
            figures = []
        match kind, figures:
            case "cost", [miss, false_call] if 0 < miss < float("inf") > false_call > 0:
                return cls(kind, figures)
            case "fixed" | "capacity" | "recall" | "precision", [share] if 0 < share < 1:
                return cls(kind, figures)
        raise AssayError(
            f'"{text}" is no threshold policy. Use max-f1, a number such as 0.25, '
            "cost:MISS,FALSE_CALL, capacity:0.05, recall:0.95 or precision:0.8. Shares lie "
            "between 0 and 1, and costs above 0."
        )
