from assay.parameters.sections import IngestionSettings, ReadingSettings
from assay.tables.example import TARGET
from assay.tables.formats.layout import RawTable
from assay.tables.typing.ingest import ingest
from assay.tables.typing.typed_table import TypedTable


def type_columns(
    example: RawTable,
    own: RawTable | None,
    test: RawTable | None,
    reading: ReadingSettings,
    settings: IngestionSettings,
) -> TypedTable:
    if own is None:
        settings = settings.model_copy(update={"target": settings.target or TARGET})
    return ingest(own or example, test, reading, settings)
