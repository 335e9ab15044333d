"""The real pipelines from ingestion to the gate, with no files and no MLflow, for many runs."""

import logging
import warnings
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd
from kedro.io import DataCatalog, MemoryDataset
from kedro.runner import SequentialRunner

from assay.compute.opening import open_workers
from assay.evaluation.champion import Champion, Incumbent
from assay.evaluation.recording import track_record
from assay.evaluation.result import EvaluationResult
from assay.learning.fitter import Fitter
from assay.model.model import Model
from assay.model.usual_skill import UsualSkill
from assay.parameters.flags import from_flags
from assay.parameters.sections import Parameters
from assay.parameters.trees import merged, nested
from assay.parameters.versions import RunSettings
from assay.pipelines import stages
from assay.project.configuration import LayeredConfigLoader
from assay.project.workspace import PACKAGED_CONF
from assay.tables.formats.layout import RawTable
from assay.tables.linking.training import LongTable

logging.getLogger("kedro").setLevel(logging.CRITICAL)
RESULTS = ("model", "study", "threshold_table", "test_result", "verdict")


@cache
def _defaults() -> dict[str, Any]:
    return LayeredConfigLoader(PACKAGED_CONF).defaults


def _flags(params: dict[str, Any] | None, given: dict[str, Any]) -> dict[str, Any]:
    return merged(nested(params or {}), from_flags(**given))


def settings(params: dict[str, Any] | None = None, **given: Any) -> Parameters:
    return Parameters.checked(merged(_defaults(), _flags(params, given)))


def in_use(result: EvaluationResult) -> Model:
    """The model as the registry would hand it out."""
    record = track_record(result.model, result.archive.held, result.archive.test, result.holdout)
    return replace(result.model, record=record)


def _as_champions(result: EvaluationResult) -> dict[str, Champion]:
    model = in_use(result)
    incumbent = Incumbent(model, model, UsualSkill.of(result.archive.held))
    return {model.schema.target.name: Champion("1", "run", incumbent)}


def train(
    table: pd.DataFrame,
    test: pd.DataFrame | None = None,
    params: dict[str, Any] | None = None,
    champion: EvaluationResult | None = None,
    join: Sequence[pd.DataFrame] = (),
    curves: pd.DataFrame | None = None,
    **given: Any,
) -> EvaluationResult:
    parameters, flags = settings(params, **given), _flags(params, given)

    def as_read(frame: pd.DataFrame | None, name: str, is_long: object) -> Any:
        if frame is None:
            return None
        return LongTable(name, [RawTable.of(frame, name)]) if is_long else RawTable.of(frame, name)

    whole = stages.training().to_outputs(*RESULTS)
    pipeline = whole - stages.stage("data_generation")
    with (
        closing(Fitter(open_workers(parameters.compute))) as fitter,
        warnings.catch_warnings(action="ignore"),
    ):
        inputs = {f"params:{name}": value for name, value in parameters} | {
            "params:compute.time_limit": None,
            "params:ensembles.refit_all": parameters.ensembles.refit_all,
            "run_settings": RunSettings(parameters, _defaults(), from_flags=flags),
            "own_table": as_read(table, "The table", parameters.ingestion.per),
            "own_test_table": as_read(test, "The table", parameters.ingestion.per),
            "own_joins": [RawTable.of(each, f"joined_{n}") for n, each in enumerate(join, 1)],
            "own_curves": as_read(curves, "curves", is_long=True),
            "fitter": fitter,
            "torchrun_candidate": {},
            "champions": _as_champions(champion) if champion else {},
            "earlier_test_uses": {},
        }
        catalog = DataCatalog({name: _Kept(inputs.get(name)) for name in pipeline.datasets()})
        SequentialRunner().run(pipeline, catalog)
    return EvaluationResult(*map(catalog.load, RESULTS))


class _Kept(MemoryDataset):
    """Neither copied nor released, and None is a value."""

    def __init__(self, value: Any) -> None:
        super().__init__(copy_mode="assign")
        self._value = value

    def load(self) -> Any:
        return self._value

    def save(self, data: Any) -> None:
        self._value = data
