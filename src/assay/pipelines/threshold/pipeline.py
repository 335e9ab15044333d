from kedro.pipeline import Pipeline

from assay.pipelines.threshold import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.recall_champion,
                ["champion_archive"],
                ["champion_model", "training_summary", "out_of_fold", "champion_test_rows"],
            ),
            step(
                nodes.inherit_settings,
                ["champion_model", "run_settings"],
                ["unfinished_model", "evaluation_settings"],
            ),
            step(
                nodes.restore_files,
                ["unfinished_model", "training_summary"],
                [
                    "input_schema",
                    "rival_splits",
                    "split_table",
                    "split_audit",
                    "trials",
                    "leaderboard",
                ],
            ),
        ]
    )
