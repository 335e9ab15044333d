"""An Assay model as an MLflow model. MLflow calls `_load_pyfunc` from the copy that it ships."""

from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mlflow.pyfunc
import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema

import assay
from assay.errors import AssayError
from assay.model.model import Model
from assay.model.model_file import FILE_NAME, library_versions, load_model, save_model
from assay.model.registration import Registration
from assay.tables.formats.layout import RawTable
from assay.tables.linking.scoring import NewSources

README = """\
# An Assay model

It needs Python 3.11 or newer and the pinned libraries, but neither Assay nor its workspace.

    pip install -r requirements.txt
    mlflow models serve --model-uri . --env-manager local

Or in Python, from this folder:

    import mlflow, pandas
    mlflow.pyfunc.load_model(".").predict(pandas.read_csv("new_rows.csv", dtype=str))

Where Assay is installed, `assay predict TABLE --out FILE --model FOLDER` reads the folder too.
"""


class _Scorer:
    def __init__(self, model: Model) -> None:
        self.model = model

    def predict(self, rows: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        try:
            return self.model.score_tables(NewSources(RawTable.of(rows, "The request"))).table
        except AssayError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None


def _load_pyfunc(path: str) -> _Scorer:
    return _Scorer(load_model(Path(path)))


def save_mlflow_model(model: Model, folder: Path) -> None:
    versions = library_versions() | {"mlflow": version("mlflow")}
    with TemporaryDirectory() as scratch:
        save_model(model, Path(scratch, FILE_NAME))
        mlflow.pyfunc.save_model(
            str(folder),
            loader_module=__name__,
            data_path=str(Path(scratch, FILE_NAME)),
            code_paths=[str(Path(assay.__file__).parent)],
            signature=_signature(model),
            pip_requirements=[f"{name}=={number}" for name, number in versions.items()],
        )
    (folder / "README.md").write_text(README, encoding="utf-8")


def _signature(model: Model) -> ModelSignature:
    """MLflow's own checks would refuse what `assay predict` takes, so the schema does them all.

    MLflow drops the columns that are not listed, so the target is listed, to be refused.
    """
    schema = model.schema
    # It takes one table, so curves come in long form, with their part's columns on every row.
    names = list(
        dict.fromkeys([*schema.needed, *(schema.long_form.headers if schema.long_form else [])])
    )
    listed = dict.fromkeys([*names, *schema.passed_through, schema.target.name])
    inputs = [ColSpec(AnyType(), name, required=False) for name in listed]
    registered = replace(model, registration=Registration("any", version=1))
    row = pd.DataFrame(index=[0], columns=names, dtype=float)
    row[list(schema.long_form.keys if schema.long_form else [])] = "any"
    sample = registered.predict(row)
    kinds = {"b": "boolean", "f": "double", "i": "long"}
    outputs = [
        ColSpec(kinds.get(dtype.kind, "string"), name) for name, dtype in sample.dtypes.items()
    ]
    return ModelSignature(Schema(inputs), Schema(outputs))
