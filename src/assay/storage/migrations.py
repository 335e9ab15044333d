"""Opening files of an earlier format, one format at a time.

To change a stored dataclass's fields, raise FORMAT_VERSION (once for each release) and say in
MIGRATIONS how the earlier fields become the new ones. A new field needs no step where its default
is right for earlier files.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from assay.storage.types import TYPE_OF_KEY

Fields = dict[str, Any]
Migration = Callable[[Fields], Fields]

FORMAT_VERSION = 2


def migrate(key: str, fields: Fields, from_format: int) -> Fields:
    """Today's fields of one stored object. The objects inside it have been migrated already."""
    for earlier in range(from_format, FORMAT_VERSION):
        for migration in MIGRATIONS[earlier].get(key, []):
            fields = migration(fields)
    return fields


def _renamed(new_names: dict[str, str]) -> Migration:
    return lambda fields: {new_names.get(name, name): value for name, value in fields.items()}


def _added(values: Fields) -> Migration:
    return lambda fields: fields | values


def _nested(name: str, *, key: str, of_format: int, moved: list[str]) -> Migration:
    """Some fields now form an object of their own, which later formats may have changed again."""

    def migration(fields: Fields) -> Fields:
        kept = {field: value for field, value in fields.items() if field not in moved}
        inner = migrate(key, {field: fields[field] for field in moved}, from_format=of_format)
        return kept | {name: TYPE_OF_KEY[key](**inner)}

    return migration


def _spread_and_intervals(model: Fields) -> Fields:
    """Format 1 kept the half widths of its 90% ranges, and no typical error."""
    spread = model.pop("ranges", None)
    intervals = spread and TYPE_OF_KEY["Conformal"](factor=1.0, coverage=0.9)
    return model | {"spread": spread, "intervals": intervals}


def _in_groups_of_one(explanation: Fields) -> Fields:
    table = explanation["importance"]
    groups = table.add_prefix("group_").rename(columns={"group_column": "group"})
    return explanation | {"importance": table.join(groups)}


# For each format, and in it for each stored key: the steps that lead to the next format.
MIGRATIONS: dict[int, dict[str, list[Migration]]] = {
    1: {
        "Candidate": [_renamed({"recipe": "spec"})],
        "Distribution": [_renamed({"alike": "correlation"})],
        "FoldFit": [_renamed({"held_scores": "valid_scores"})],
        "Holdout": [_renamed({"rivalry": "comparison"})],
        "Insight": [_in_groups_of_one],
        "KernelSum": [_renamed({"stretch": "inverse_scales"})],
        "Model": [
            _spread_and_intervals,
            _renamed({"point": "operating_point", "lineage": "fingerprint"}),
            _added({"settings": None}),
        ],
        "Predictor": [_renamed({"pool": "combiner"})],
        "Ranges": [_renamed({"half_width": "typical"})],
        "Reference": [_renamed({"expectation": "estimate"})],
        "Schema": [_renamed({"task": "task_name"})],
        # Format 1 sent every gap to the right, and its stored scores were made that way.
        "Trees": [
            lambda fields: fields | {"gaps_go_left": np.zeros(len(fields["left"]), np.uint8)}
        ],
        "Study": [
            _renamed({"insight": "explanation"}),
            _nested(
                "summary",
                key="TrainingSummary",
                of_format=2,
                moved=["data", "trials", "selection", "curves", "explanation", "receipt"],
            ),
        ],
    },
}
