from kedro.pipeline import Pipeline

from assay.pipelines.splitting import nodes
from assay.pipelines.wiring import step

HISTORY = ["history_spans", "history_features"]


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.split_rows,
                [
                    "typed_table",
                    "challenge_result",
                    "params:ingestion",
                    "params:splitting",
                    "params:seed",
                ],
                ["split", "split_train_rows", "split_test_rows"],
            ),
            step(
                nodes.choose_history_spans,
                ["typed_table", "split", "split_train_rows", "params:splitting"],
                ["history_spans", "history_findings"],
            ),
            step(
                nodes.remember_earlier_rows,
                ["typed_table", "split_train_rows", "history_spans"],
                "history_features",
            ),
            step(nodes.finish_train_rows, ["split_train_rows", *HISTORY], "train_rows"),
            step(
                nodes.finish_test_rows,
                ["split_test_rows", *HISTORY, "typed_table", "part_curves"],
                "test_rows",
            ),
            step(nodes.write_contract, ["train_rows"], "input_schema"),
            step(nodes.find_leaks, ["train_rows"], "leaks"),
            step(
                nodes.review_data,
                [
                    "typed_table",
                    "split",
                    "train_rows",
                    "test_rows",
                    "leaks",
                    "history_findings",
                    "challenge_result",
                ],
                "data_review",
            ),
            step(nodes.tabulate_split, ["data_review"], ["split_table", "split_audit"]),
        ]
    )
