from kedro.pipeline import Pipeline

from assay.pipelines.threshold import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.recall_version,
                ["version_archive"],
                ["version_model", "refit", "training_summary", "out_of_fold", "version_test_rows"],
            ),
            step(
                nodes.inherit_settings,
                ["version_model", "training_summary", "champions", "run_settings"],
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
