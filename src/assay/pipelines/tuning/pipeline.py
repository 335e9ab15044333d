from kedro.pipeline import Pipeline

from assay.pipelines.tuning import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.tune_leader,
                [
                    "train_rows",
                    "candidates",
                    "params:modelling",
                    "params:tuning",
                    "fitter",
                    "params:seed",
                ],
                ["tuned_candidates", "search_history", "trials"],
            ),
        ]
    )
