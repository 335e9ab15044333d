"""The real pipelines from ingestion to the gate, with no files and no MLflow, for many runs."""

import logging
import warnings
from contextlib import closing
from functools import cache
from typing import Any

import pandas as pd
from kedro.io import DataCatalog, MemoryDataset
from kedro.runner import SequentialRunner

from assay.compute.opening import open_workers
from assay.evaluation.result import EvaluationResult
from assay.learning.fitter import Fitter
from assay.parameters.flags import from_flags
from assay.parameters.sections import Parameters
from assay.parameters.trees import merged, nested
from assay.parameters.versions import RunSettings
from assay.pipelines import stages
from assay.project.configuration import LayeredConfigLoader
from assay.project.workspace import PACKAGED_CONF
from assay.tables.formats.layout import RawTable

logging.getLogger("kedro").setLevel(logging.CRITICAL)
RESULTS = ("model", "study", "threshold_table", "test_result", "verdict")


@cache
def _defaults() -> dict[str, Any]:
    return LayeredConfigLoader(PACKAGED_CONF).defaults


def settings(params: dict[str, Any] | None = None, **given: Any) -> Parameters:
    return Parameters.checked(merged(_defaults(), nested(params or {}), from_flags(**given)))


def train(
    table: pd.DataFrame,
    test: pd.DataFrame | None = None,
    params: dict[str, Any] | None = None,
    **given: Any,
) -> EvaluationResult:
    parameters = settings(params, **given)
    whole = stages.training().to_outputs(*RESULTS)
    pipeline = whole - stages.stage("data_generation")
    with (
        closing(Fitter(open_workers(parameters.compute))) as fitter,
        warnings.catch_warnings(action="ignore"),
    ):
        inputs = {f"params:{name}": value for name, value in parameters} | {
            "params:compute.time_limit": None,
            "run_settings": RunSettings(parameters, _defaults()),
            "example_table": None,
            "own_table": RawTable.of(table),
            "own_test_table": None if test is None else RawTable.of(test),
            "fitter": fitter,
            "torchrun_candidate": {},
            "champions": {},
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
