from collections.abc import Iterator
from typing import NamedTuple

from assay.compute.workers import streamed
from assay.learning.fitter import Fitter
from assay.model.model import Model
from assay.model.scored import Extras, Scored
from assay.parameters.versions import RunSettings
from assay.tables.linking.describing import Parts
from assay.tables.linking.scoring import NewSources


def link_new_rows(model: Model, sources: NewSources, run: RunSettings) -> Iterator[Parts]:
    return model.linker_for(run).stream(sources)


def score_new_rows(
    model: Model, linked: Iterator[Parts], run: RunSettings, fitter: Fitter
) -> Iterator[Scored]:
    """The stream is returned whole, not yielded, so that its dataset knows where it ends."""
    extras = Extras(run.parameters.inference.explain, run.parameters.inference.audit)
    return streamed(fitter.workers, _score, _Order(model, extras), linked)


class _Order(NamedTuple):
    model: Model
    extras: Extras


def _score(order: _Order, parts: Parts) -> Scored:
    scored = order.model.score_parts(parts, order.extras)
    return scored._replace(notes=parts.table.notes + scored.notes)
