from kedro.pipeline import Pipeline

from assay.pipelines.challenge import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(nodes.set_aside_own_test, ["typed_table"], "own_rows"),
            step(
                nodes.split_provisionally,
                ["own_rows", "params:splitting", "params:seed"],
                "provisional_train_rows",
            ),
            step(
                nodes.try_rival_splits,
                ["own_rows", "provisional_train_rows", "params:seed"],
                "challenge_result",
            ),
            step(nodes.tabulate_challenge, ["challenge_result"], "rival_splits"),
        ]
    )
