from kedro.pipeline import Pipeline

from assay.pipelines.registration import nodes
from assay.pipelines.wiring import TAKES_PATHS, step

# The version's MLflow run keeps a copy of each.
ARTIFACTS = [
    "input_schema",
    "rival_splits",
    "split_table",
    "split_audit",
    "leaderboard",
    "trials",
    "study",
    "threshold_table",
    "holdout_input",
    "holdout_predictions",
    "holdout_metrics",
    "baseline_holdout",
    "error_slices",
    "error_by_period",
    "importance",
    "rule_counts",
    "report",
    "model_card",
    "eval_summary",
]


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.gather_result,
                ["model", "study", "threshold_table", "test_result", "verdict"],
                "evaluation_result",
            ),
            step(nodes.gather_files, ARTIFACTS, "artifacts", tags=[TAKES_PATHS]),
            step(nodes.decide_promotion, ["verdict", "test_result"], "promotion"),
            step(nodes.release_model, ["model", "refit", "track_record"], "released_model"),
            step(
                nodes.register_version,
                ["released_model", "evaluation_result", "promotion", "artifacts", "params:name"],
                "registered_model",
            ),
            step(nodes.write_run_meta, ["evaluation_result", "registered_model"], "run_meta"),
        ]
    )
