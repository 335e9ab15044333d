from collections.abc import Iterator
from functools import partial

from assay.improvement import what_if
from assay.improvement.what_if import Change
from assay.model.model import Model
from assay.model.scored import Scored
from assay.parameters.sections import WhatIfSettings
from assay.parameters.versions import RunSettings
from assay.tables.linking.describing import Parts
from assay.tables.linking.scoring import NewSources


def parse_changes(model: Model, settings: WhatIfSettings) -> list[Change]:
    return what_if.parse_changes(settings.changes, model.schema)


def link_given_rows(model: Model, sources: NewSources, run: RunSettings) -> Iterator[Parts]:
    return model.linker_for(run).stream(sources)


def score_before_and_after(
    model: Model, changes: list[Change], linked: Iterator[Parts]
) -> Iterator[Scored]:
    """The stream is returned whole, not yielded, so that its dataset knows where it ends."""
    return map(partial(what_if.compare, model, changes), linked)
