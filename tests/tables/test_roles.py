import numpy as np
import pytest

from assay.errors import AssayError
from assay.tables.checks.rows import row_findings
from tests.helpers import inspections, split_frame, typed_from_frame


def test_roles_are_inferred_and_flags_override_them():
    table = inspections().assign(made=inspections(kind="time")["made"], plant="North")
    roles = {column.name: column.role for column in typed_from_frame(table).schema.columns}
    expected = {
        "serial": "id",
        "batch": "group",
        "made": "time",
        "plant": "unusable",
        "line": "feature",
    }
    assert expected.items() <= roles.items()
    schema = typed_from_frame(table, group="line", drop=["sensor_0"]).schema
    assert schema.name_of("group") == "line"
    assert "sensor_0" not in schema.contract()["required_feature_columns"]


def test_an_unclear_positive_label_is_asked_for_and_several_are_pooled():
    with pytest.raises(AssayError, match="--positive"):
        typed_from_frame(inspections().assign(result=["left", "right"] * 300))
    typed = typed_from_frame(
        inspections().assign(result=["ok", "dent", "crack"] * 200), positive=["dent", "CRACK"]
    )
    assert typed.schema.labels == ["ok", "dent or crack"]
    assert typed.y[:3].tolist() == [0, 1, 1]


def test_derived_columns_are_arithmetic():
    table = inspections()
    typed = typed_from_frame(
        table, params={"ingestion.derived": {"heat": "abs(sensor_0) / (2 + `sensor_1` ** 2)"}}
    )
    np.testing.assert_allclose(
        typed.x[:, -1], table["sensor_0"].abs() / (2 + table["sensor_1"] ** 2)
    )


@pytest.mark.parametrize(
    "formula", ["__import__('os').getcwd()", "sensor_0.real", "result * 2", "[1]"]
)
def test_other_formulas_are_refused(formula):
    with pytest.raises(AssayError, match=r"ingestion\.derived\.heat"):
        typed_from_frame(inspections(), params={"ingestion.derived": {"heat": formula}})


def test_findings_about_rows():
    table = inspections(300, kind="plain")
    table = table.iloc[[*range(300), *range(40)]].reset_index(drop=True)
    table.loc[300:315, "result"] = "other"
    test = inspections(200, 1, "plain")
    test["sensor_2"] += 3
    found = {f.code: f for f in row_findings(*split_frame(table, test, keep=["serial"]))}
    assert {"duplicate_rows", "conflicting_labels", "few_defects", "id_as_feature"} <= found.keys()
    assert found["train_test_shift"].columns == ["sensor_2"]
