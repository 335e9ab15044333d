from kedro.pipeline import Pipeline

from assay.pipelines.splitting import nodes
from assay.pipelines.wiring import step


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
                ["split", "train_rows", "test_rows"],
            ),
            step(nodes.write_contract, ["train_rows"], "input_schema"),
            step(nodes.find_leaks, ["train_rows"], "leaks"),
            step(
                nodes.review_data,
                ["typed_table", "split", "train_rows", "test_rows", "leaks", "challenge_result"],
                "data_review",
            ),
            step(nodes.tabulate_split, ["data_review"], ["split_table", "split_audit"]),
        ]
    )
