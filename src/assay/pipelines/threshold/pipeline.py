from kedro.pipeline import Pipeline

from assay.pipelines.threshold import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.recall_champion,
                ["champion_study"],
                [
                    *("unfinished_model", "study", "input_schema"),
                    *("split_table", "split_audit", "trials", "leaderboard"),
                ],
            ),
        ]
    )
