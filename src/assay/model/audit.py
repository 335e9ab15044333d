"""Drawing the parts that are inspected although nothing speaks against them."""

import numpy as np
import pandas as pd

from assay.errors import AssayError


def lottery(identities: np.ndarray, seed: int) -> np.ndarray:
    """A number from 0 to 1 for each part, which is the same whatever is scored with it."""
    salt = pd.util.hash_array(np.array([seed]))
    return pd.util.hash_array(identities ^ salt) / 2.0**64


def is_drawn(numbers: np.ndarray, share: float) -> np.ndarray:
    if isinstance(share, bool) or not isinstance(share, int | float) or not 0 < share < 1:
        raise AssayError(f"audit takes a share between 0 and 1, such as 0.02, not {share!r:.40}.")
    return numbers < share


def check_enough_rows(rows: int, share: float) -> None:
    """For parts that only their row number tells apart. Every first row would draw the same."""
    if 0 < rows * share < 1:
        raise AssayError(
            "Many of this model's parts have equal values, so an audit of a few rows needs their "
            f"IDs. Train with --id and give that column, or score {1 / share:,.0f} rows at a time."
        )
