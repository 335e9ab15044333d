from typing import Any

from assay.parameters import Ingestion, Reading
from assay.tables.example import TARGET
from assay.tables.ingest import TypedTable, ingest
from assay.tables.layout import RawTable


def type_columns(
    example: RawTable,
    own: RawTable | None,
    test: RawTable | None,
    reading: Reading,
    settings: Ingestion,
) -> TypedTable:
    if own is None:
        settings = settings.model_copy(update={"target": settings.target or TARGET})
    return ingest(own or example, test, reading, settings)


def write_contract(typed: TypedTable) -> dict[str, Any]:
    return typed.schema.contract()
