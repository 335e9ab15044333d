"""Writing a file so that it is either whole or not there."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from assay.errors import AssayError

PARTIAL_SUFFIX = ".assay-partial"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write to, which takes the place of `path` only if the block ends well."""
    draft = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(path)
    except OSError as error:
        remedy = "Free some space" if error.errno == errno.ENOSPC else "Check the path"
        raise AssayError(
            f"{path} could not be written: {error.strerror or error}. {remedy} and run again."
        ) from error
    finally:
        if draft.exists():
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def as_json(value: object, indent: int | None = None) -> str:
    """JSON that any parser takes: NaN becomes null, and NumPy's values plain ones."""
    from pydantic_core import to_json

    return to_json(value, indent=indent, inf_nan_mode="null", fallback=_plain).decode()


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
