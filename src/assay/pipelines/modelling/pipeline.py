from kedro.pipeline import Pipeline

from assay.pipelines.modelling import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(nodes.check_candidates, ["params:modelling"], "named_candidates"),
            step(nodes.choose_metric, ["train_rows", "params:modelling"], "metric"),
            step(
                nodes.plan_candidates,
                ["train_rows", "named_candidates", "params:modelling", "params:compute.time_limit"],
                ["plan", "plan_log"],
            ),
            step(
                nodes.fit_candidates,
                ["train_rows", "plan", "plan_log", "torchrun_candidate", "fitter", "params:seed"],
                ["candidates", "modelling_log"],
            ),
            step(nodes.log_loss_curves, ["candidates"], "tensorboard_logs"),
        ]
    )
