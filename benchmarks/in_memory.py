"""The real pipelines from ingestion to the gate, with no files and no MLflow, for many runs."""

import logging
import warnings
from contextlib import closing
from typing import Any

import pandas as pd
from kedro.io import DataCatalog, MemoryDataset
from kedro.runner import SequentialRunner

from assay import flags
from assay.configuration import LayeredConfigLoader
from assay.learning.fitter import Fitter
from assay.learning.workers import open_workers
from assay.model.run import Run
from assay.parameters import Parameters
from assay.pipelines import stages
from assay.tables.layout import RawTable
from assay.workspace import PACKAGED_CONF

logging.getLogger("kedro").setLevel(logging.CRITICAL)
RESULTS = ("model", "study", "operating_points", "test_result", "verdict")


def settings(params: dict[str, Any] | None = None, **given: Any) -> Parameters:
    defaults = LayeredConfigLoader(PACKAGED_CONF).defaults
    return Parameters.checked(
        flags.merged(defaults, flags.nested(params or {}), flags.from_flags(**given))
    )


def train(
    table: pd.DataFrame,
    test: pd.DataFrame | None = None,
    params: dict[str, Any] | None = None,
    **given: Any,
) -> Run:
    parameters = settings(params, **given)
    pipeline = stages.training().from_inputs("own_table").to_outputs("verdict")
    with (
        closing(Fitter(open_workers(parameters.compute))) as fitter,
        warnings.catch_warnings(action="ignore"),
    ):
        inputs = {f"params:{name}": value for name, value in parameters} | {
            "params:compute.time_limit": None,
            "parameters": parameters.model_dump(),
            "default_settings": settings().model_dump(),
            "example_table": None,
            "own_table": RawTable.of(table),
            "own_test_table": None if test is None else RawTable.of(test),
            "fitter": fitter,
            "torchrun_candidate": {},
            "champion": lambda name: None,
            "earlier_test_uses": lambda identity: 0,
        }
        catalog = DataCatalog({name: _Kept(inputs.get(name)) for name in pipeline.datasets()})
        SequentialRunner().run(pipeline, catalog)
    return Run(*map(catalog.load, RESULTS))


class _Kept(MemoryDataset):
    """Neither copied nor released, and None is a value."""

    def __init__(self, value: Any) -> None:
        super().__init__(copy_mode="assign")
        self._data = value

    def _release(self) -> None:
        pass
