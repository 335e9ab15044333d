from kedro.pipeline import Pipeline

from assay.pipelines.registration import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.register_version,
                [
                    *(
                        "model",
                        "study",
                        "operating_points",
                        "test_result",
                        "verdict",
                        "params:name",
                    ),
                    *("holdout_metrics", "report", "model_card"),
                ],
                ["judged_run", "registered_model"],
            ),
            step(nodes.write_run_meta, ["judged_run", "registered_model"], "run_meta"),
        ]
    )
