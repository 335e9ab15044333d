from collections.abc import Iterator

import pandas as pd

from assay.learning.fitter import Fitter
from assay.learning.workers import streamed
from assay.model.model import Model
from assay.parameters import Inference, Reading
from assay.tables.layout import RawTable


def score_new_rows(
    model: Model, chunks: Iterator[RawTable], settings: Inference, reading: Reading, fitter: Fitter
) -> Iterator[pd.DataFrame]:
    """The stream is returned whole, not yielded, so that its dataset knows where it ends."""
    return streamed(fitter.workers, _score, (model, settings.explain, reading.decimal), chunks)


def _score(order: tuple[Model, bool, str | None], chunk: RawTable) -> pd.DataFrame:
    model, explain, decimal = order
    return model.predict_table(chunk, explain, decimal)
