from kedro.pipeline import Pipeline

from assay.pipelines.ensembles import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.blend_stack_and_choose,
                [
                    "train_rows",
                    "candidates",
                    "tuned_candidates",
                    "params:modelling",
                    "params:ensembles",
                ],
                ["chosen", "selection", "leaderboard"],
            ),
            step(
                nodes.average_or_refit,
                [
                    "train_rows",
                    "chosen",
                    "candidates",
                    "tuned_candidates",
                    "params:ensembles",
                    "fitter",
                    "params:seed",
                ],
                "predictor",
            ),
        ]
    )
