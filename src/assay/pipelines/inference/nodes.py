from collections.abc import Iterator
from typing import NamedTuple

from assay.compute.workers import streamed
from assay.learning.fitter import Fitter
from assay.model.model import Extras, Model, Scored
from assay.parameters.versions import RunSettings
from assay.tables.formats.layout import RawTable
from assay.tables.formats.reading import TableFile, read_chunks


def score_new_rows(
    model: Model, files: Iterator[TableFile], run: RunSettings, fitter: Fitter
) -> Iterator[Scored]:
    """The stream is returned whole, not yielded, so that its dataset knows where it ends."""
    settings = run.starting_from(model.settings).parameters
    chunks = (
        chunk
        for file in files
        for chunk in read_chunks(file.stream, file.name, settings.reading, model.schema.input_names)
    )
    extras = Extras(settings.inference.explain, settings.inference.audit)
    return streamed(fitter.workers, _score, _Order(model, extras, settings.reading.decimal), chunks)


class _Order(NamedTuple):
    model: Model
    extras: Extras
    decimal: str | None


def _score(order: _Order, chunk: RawTable) -> Scored:
    table, notes = order.model.predict_table(chunk, order.extras, order.decimal)
    return Scored(table, chunk.notes + notes)
