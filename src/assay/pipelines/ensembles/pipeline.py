from kedro.pipeline import Pipeline

from assay.pipelines.ensembles import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.blend_stack_and_choose,
                ["train_rows", "candidates", "tuning_result", "metric", "params:ensembles"],
                ["chosen", "selection"],
            ),
            step(nodes.tabulate_leaderboard, ["selection"], "leaderboard"),
            step(
                nodes.average_or_refit,
                [
                    "train_rows",
                    "chosen",
                    "selection",
                    "candidates",
                    "tuning_result",
                    "fitter",
                    "params:seed",
                ],
                ["predictor", "refit_log"],
            ),
        ]
    )
