import numpy as np

from assay.parameters.sections import IngestionSettings, ReadingSettings
from assay.signals.curves import Curves
from assay.tables.example import TARGET
from assay.tables.formats.layout import RawTable
from assay.tables.linking import training
from assay.tables.linking.describing import with_curve_features
from assay.tables.linking.roles import type_parts
from assay.tables.linking.training import GivenTables, LongTable, PartTables
from assay.tables.typing.typed_table import TypedTable

NO_CURVES = Curves([], np.zeros((0, 0), np.float32), np.zeros(0, int))


def choose_tables(
    example: RawTable,
    example_lab: RawTable | None,
    example_curves: LongTable | None,
    own: RawTable | LongTable | None,
    test: RawTable | LongTable | None,
    joins: list[RawTable],
    curves: LongTable | None,
    settings: IngestionSettings,
) -> tuple[GivenTables, IngestionSettings]:
    if own is not None:
        return GivenTables(own, test, joins, curves), settings
    joins = [example_lab, *joins] if example_lab else joins
    settings = settings.model_copy(update={"target": settings.target or TARGET})
    return GivenTables(example, test, joins, curves or example_curves), settings


def find_parts(
    given: GivenTables, reading: ReadingSettings, settings: IngestionSettings
) -> PartTables:
    return training.one_row_for_each_part(given, reading, settings)


def join_tables(
    parts: PartTables, given: GivenTables, reading: ReadingSettings, settings: IngestionSettings
) -> PartTables:
    return training.attach_joins(parts, given.joins, reading, settings)


def gather_curves(
    parts: PartTables, given: GivenTables, reading: ReadingSettings, settings: IngestionSettings
) -> tuple[PartTables, Curves]:
    if given.curves:
        parts = training.attach_curves(parts, given.curves, reading, settings)
    return parts, parts.curves or NO_CURVES


def type_columns(
    parts: PartTables, reading: ReadingSettings, settings: IngestionSettings
) -> TypedTable:
    return type_parts(parts, reading, settings)


def describe_curves(typed: TypedTable, curves: Curves, settings: IngestionSettings) -> TypedTable:
    return with_curve_features(typed, curves, settings.keep) if curves.channels else typed
