from kedro.pipeline import Pipeline

from assay.pipelines.whatif import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(nodes.parse_changes, ["model_in_use", "params:whatif"], "changes"),
            step(
                nodes.link_given_rows, ["model_in_use", "given_rows", "run_settings"], "given_parts"
            ),
            step(
                nodes.score_before_and_after,
                ["model_in_use", "changes", "given_parts"],
                "before_and_after",
            ),
        ]
    )
