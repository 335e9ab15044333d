"""The stored format: a zip of one JSON tree, its arrays as safetensors and its tables as Parquet.

Nothing in it is code. Loading builds only the dataclasses that Assay marks with `@stored`.
"""

import dataclasses
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import safetensors.numpy
from safetensors import SafetensorError

from assay.errors import AssayError
from assay.storage.files import replacing
from assay.storage.migrations import FORMAT_VERSION, migrate
from assay.storage.types import KEY_OF_TYPE, TYPE_OF_KEY


def dump(value: object, path: Path) -> None:
    arrays: dict[str, np.ndarray] = {}
    tables: list[bytes] = []

    def encode(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            key = str(len(arrays))
            arrays[key] = np.ascontiguousarray(item)
            return {"array": key}
        if isinstance(item, pd.DataFrame):
            tables.append(item.to_parquet(use_dictionary=False))
            return {"table": len(tables) - 1}
        if dataclasses.is_dataclass(item):
            fields = {f.name: encode(getattr(item, f.name)) for f in dataclasses.fields(item)}
            return {"type": KEY_OF_TYPE[type(item)], "fields": fields}
        if isinstance(item, dict):
            return {"pairs": [[encode(key), encode(entry)] for key, entry in item.items()]}
        if isinstance(item, list | tuple):
            return [encode(entry) for entry in item]
        return item.item() if isinstance(item, np.generic) else item

    tree = json.dumps({"format": FORMAT_VERSION, "value": encode(value)})
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr("tree.json", tree)
        archive.writestr("arrays.safetensors", safetensors.numpy.save(arrays))
        for index, table in enumerate(tables):
            archive.writestr(f"{index}.parquet", table)


def load(path: Path) -> Any:
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive, path)
    except AssayError:
        raise
    except (OSError, zipfile.BadZipFile, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise AssayError(
            f"{path} is damaged or is not Assay's ({error}). Restore it, or train again."
        ) from error


def _read(archive: zipfile.ZipFile, path: Path) -> Any:
    tree = json.loads(archive.read("tree.json"))
    if tree["format"] > FORMAT_VERSION:
        raise AssayError(
            f"{path} has format {tree['format']}, and this Assay reads up to format "
            f"{FORMAT_VERSION}. Install a newer Assay."
        )
    arrays = safetensors.numpy.load(archive.read("arrays.safetensors"))

    def decode(item: Any) -> Any:
        match item:
            case {"array": key}:
                return arrays[key]
            case {"table": index}:
                return _table(archive.read(f"{index}.parquet"))
            case {"type": key, "fields": fields}:
                decoded = {name: decode(entry) for name, entry in fields.items()}
                return TYPE_OF_KEY[key](**migrate(key, decoded, tree["format"]))
            case {"pairs": pairs}:
                return {decode(key): decode(entry) for key, entry in pairs}
            case list():
                return [decode(entry) for entry in item]
        return item

    return decode(tree["value"])


def _table(content: bytes) -> pd.DataFrame:
    # In Arrow's own memory: its threads abort the process if they hold Python's at the exit.
    copy = pa.BufferOutputStream()
    copy.write(content)
    return pd.read_parquet(pa.BufferReader(copy.getvalue()))
