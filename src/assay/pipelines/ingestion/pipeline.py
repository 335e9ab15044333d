from kedro.pipeline import Pipeline

from assay.pipelines.ingestion import nodes
from assay.pipelines.wiring import step

EXAMPLES = ["example_table", "example_lab", "example_curves"]
OWN = ["own_table", "own_test_table", "own_joins", "own_curves"]
SETTINGS = ["params:reading", "ingestion_settings"]


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.choose_tables,
                [*EXAMPLES, *OWN, "params:ingestion"],
                ["given_tables", "ingestion_settings"],
            ),
            step(nodes.find_parts, ["given_tables", *SETTINGS], "parts"),
            step(nodes.join_tables, ["parts", "given_tables", *SETTINGS], "joined_parts"),
            step(
                nodes.gather_curves,
                ["joined_parts", "given_tables", *SETTINGS],
                ["linked_parts", "part_curves"],
            ),
            step(nodes.type_columns, ["linked_parts", *SETTINGS], "typed_parts"),
            step(
                nodes.describe_curves,
                ["typed_parts", "part_curves", "ingestion_settings"],
                "typed_table",
            ),
        ]
    )
