from kedro.pipeline import Pipeline

from assay.pipelines.ingestion import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.type_columns,
                [
                    "example_table",
                    "own_table",
                    "own_test_table",
                    "params:reading",
                    "params:ingestion",
                ],
                "typed_table",
            ),
        ]
    )
