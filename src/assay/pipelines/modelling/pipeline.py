from kedro.pipeline import Pipeline

from assay.pipelines.modelling import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.plan_candidates,
                ["train_rows", "params:modelling", "params:compute.time_limit", "fitter"],
                "plan",
            ),
            step(
                nodes.fit_candidates,
                ["train_rows", "plan", "torchrun_candidate", "fitter", "params:seed"],
                "candidates",
            ),
            step(nodes.log_loss_curves, ["candidates"], "tensorboard_logs"),
        ]
    )
