from kedro.pipeline import Pipeline

from assay.pipelines.tuning import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(nodes.check_search_spaces, ["params:tuning"], "tuning_settings"),
            step(
                nodes.tune_leader,
                [
                    "train_rows",
                    "candidates",
                    "metric",
                    "params:modelling",
                    "tuning_settings",
                    "fitter",
                    "params:seed",
                ],
                ["tuning_result", "tuning_log"],
            ),
            step(nodes.tabulate_trials, ["tuning_result"], "trials"),
        ]
    )
