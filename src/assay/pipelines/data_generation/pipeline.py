from kedro.pipeline import Pipeline

from assay.pipelines.data_generation import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.generate_weld_inspections,
                ["params:data_generation", "params:seed"],
                ["example_table", "example_lab", "example_curves"],
            ),
        ]
    )
