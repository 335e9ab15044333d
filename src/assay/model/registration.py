"""A model's name and version, by which every part that it scores can be traced."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from assay.storage.files import write_text

# It lies beside the model's file, since a version gets its number only once that is stored.
FILE_NAME = "version.json"


@dataclass(frozen=True)
class Registration:
    name: str
    version: int | None  # an export of format 1 does not know its own

    def __str__(self) -> str:
        return f'"{self.name}", version {self.version or "unknown"}'

    @property
    def columns(self) -> dict[str, Any]:
        return {"model_name": self.name, "model_version": self.version or float("nan")}

    def write(self, folder: Path) -> None:
        write_text(folder / FILE_NAME, json.dumps({"name": self.name, "version": self.version}))

    @classmethod
    def read(cls, folder: Path, default_name: str) -> Self:
        if not (folder / FILE_NAME).exists():
            return cls(default_name, None)
        return cls(**json.loads((folder / FILE_NAME).read_text(encoding="utf-8")))
