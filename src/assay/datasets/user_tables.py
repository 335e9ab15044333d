"""Tables that come in: the example, a user's own, and new rows. None is written to."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import AbstractDataset
from kedro_datasets._typing import TablePreview

from assay.datasets.files import table_preview
from assay.errors import AssayError
from assay.parameters.sections import ReadingSettings
from assay.tables.formats.layout import RawTable
from assay.tables.formats.writing import write_table
from assay.tables.linking.scoring import NewSources
from assay.tables.linking.training import LongTable
from assay.tables.sources.source import Source
from assay.text.locations import without_login


class UserFiles(AbstractDataset):
    """Files on disk or wherever fsspec reaches, or the rows of a query."""

    def __init__(self, sources: list[Source], metadata: dict[str, Any] | None) -> None:
        self.sources, self.metadata = sources, metadata

    def save(self, data: Any) -> None:
        raise AssayError(
            f"{self._describe()['filepath']} is yours, and Assay does not write to it."
        )

    def _exists(self) -> bool:
        return bool(self.sources) and all(source.exists() for source in self.sources)

    def _describe(self) -> dict[str, Any]:
        places = [without_login(source.location) for source in self.sources]
        return {"filepath": ", ".join(places)}


class UserTables(UserFiles):
    """A list of tables. With `long_form` they come in chunks, and otherwise whole."""

    def __init__(
        self,
        path: list[str] | str | None,
        query: str | None = None,
        reading: dict[str, Any] | None = None,
        long_form: object = False,
        is_attached: bool = False,
        logins: dict[str, Any] | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        paths = [path] if isinstance(path, str) else path or []
        super().__init__([Source(each, query, _opened(logins)) for each in paths], metadata)
        settings = (
            ReadingSettings.model_validate(reading) if reading else ReadingSettings.automatic()
        )
        self.reading = settings.for_other_tables() if is_attached else settings
        self.long_form = bool(long_form)

    @cached_property
    def digests(self) -> list[str]:
        return [source.digest() for source in self.sources]

    def load(self) -> Any:
        if self.long_form:
            return [
                LongTable(source.name, source.chunks(self.reading), digest)
                for source, digest in zip(self.sources, self.digests, strict=True)
            ]
        tables = [source.read(self.reading) for source in self.sources]
        self.digests = [
            each.digest(table) for each, table in zip(self.sources, tables, strict=True)
        ]
        return [
            replace(table, digest=each) for table, each in zip(tables, self.digests, strict=True)
        ]

    def preview(self) -> TablePreview:
        if not self.sources:
            return table_preview(pd.DataFrame({"note": ["Not used in this run."]}))
        return table_preview(next(self.sources[0].chunks(self.reading)).cells)


class UserTable(UserTables):
    """One table. No path loads as None."""

    def load(self) -> RawTable | LongTable | None:
        return next(iter(super().load()), None)


class ExampleTable(UserTable):
    """A generated table, for the recipes that have one, unless the user has their own."""

    def __init__(
        self, paths: dict[str, str], recipe: str, unless: str | None, **options: Any
    ) -> None:
        super().__init__(None if unless else paths.get(recipe), **options)

    def save(self, data: pd.DataFrame) -> None:
        for source in self.sources:
            write_table([data], Path(source.location))


class NewRows(UserFiles):
    """Where the rows lie, since only the model knows how to read them."""

    def __init__(
        self,
        inference: dict[str, Any],
        out: str,
        logins: dict[str, Any] | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        def source(path: str, query: str | None = None) -> Source:
            return Source(path, query, _opened(logins), output=out)

        self.table = inference["table"] and source(inference["table"], inference["query"])
        self.joins = [source(path) for path in inference["joins"]]
        self.curves = inference["curves"] and source(inference["curves"])
        super().__init__(
            [each for each in (self.table, *self.joins, self.curves) if each], metadata
        )

    def load(self) -> NewSources:
        if not self.table:
            raise AssayError(
                "Name the new rows with inference.table, or use `assay predict` or `assay monitor`."
            )
        return NewSources(self.table, self.joins, self.curves)


def _opened(logins: dict[str, Any] | None) -> dict[str, Any]:
    """Kedro fills in only keys that are called `credentials`."""
    return {kind: entry["credentials"] for kind, entry in (logins or {}).items()}
