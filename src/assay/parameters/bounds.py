"""A range of numbers as users type it: LOW:HIGH, where either end may be left out."""

import math
from dataclasses import dataclass

import numpy as np

from assay.errors import AssayError
from assay.storage import stored


@stored("Bounds")
@dataclass(frozen=True)
class Bounds:
    """Both ends belong to the range."""

    low: float = -math.inf
    high: float = math.inf

    def __str__(self) -> str:
        if math.isinf(self.high):
            return f"at least {self.low:.10g}"
        if math.isinf(self.low):
            return f"at most {self.high:.10g}"
        return f"{self.low:.10g} to {self.high:.10g}"

    @classmethod
    def parse(cls, text: str, setting: str) -> "Bounds":
        try:
            low, high = (end.strip() for end in text.replace("−", "-").split(":"))
            bounds = cls(float(low) if low else -math.inf, float(high) if high else math.inf)
        except ValueError:
            bounds = cls()
        if not bounds.ends:
            raise AssayError(
                f'"{text}" ({setting}) is no range. Write LOW:HIGH, LOW: or :HIGH, with a decimal '
                "point and no unit, such as 9.5:12. In a YAML file, put it in quotes."
            )
        if not bounds.low < bounds.high:
            raise AssayError(f'In "{text}" ({setting}), write the lower end first, as in 9.5:12.')
        return bounds

    @property
    def ends(self) -> list[float]:
        return [end for end in (self.low, self.high) if math.isfinite(end)]

    def margin(self, values: np.ndarray) -> np.ndarray:
        """The distance to the nearer end, which is negative outside."""
        return np.minimum(values - self.low, self.high - values)
