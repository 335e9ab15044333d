from collections.abc import Iterator
from typing import NamedTuple

from assay.compute.workers import streamed
from assay.datasets.user_outputs import ScoredChunk
from assay.learning.fitter import Fitter
from assay.model.model import Model
from assay.parameters.versions import RunSettings
from assay.tables.formats.layout import RawTable
from assay.tables.formats.reading import TableFile, read_chunks


def score_new_rows(
    model: Model, files: Iterator[TableFile], run: RunSettings, fitter: Fitter
) -> Iterator[ScoredChunk]:
    """The stream is returned whole, not yielded, so that its dataset knows where it ends."""
    settings = run.starting_from(model.settings).parameters
    chunks = (
        chunk
        for file in files
        for chunk in read_chunks(file.stream, file.name, settings.reading, model.schema.input_names)
    )
    order = _Order(model, settings.inference.explain, settings.reading.decimal)
    return streamed(fitter.workers, _score, order, chunks)


class _Order(NamedTuple):
    model: Model
    explain: bool
    decimal: str | None


def _score(order: _Order, chunk: RawTable) -> ScoredChunk:
    table = order.model.predict_table(chunk, explain=order.explain, decimal=order.decimal)
    return ScoredChunk(table, chunk.notes)
