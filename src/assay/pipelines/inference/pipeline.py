from kedro.pipeline import Pipeline

from assay.pipelines.inference import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(nodes.link_new_rows, ["model_in_use", "new_rows", "run_settings"], "new_parts"),
            step(
                nodes.score_new_rows,
                ["model_in_use", "new_parts", "run_settings", "fitter"],
                "predictions",
            ),
        ]
    )
