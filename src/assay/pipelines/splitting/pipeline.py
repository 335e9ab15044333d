from kedro.pipeline import Pipeline

from assay.pipelines.splitting import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.split_rows,
                ["typed_table", "params:splitting", "params:seed"],
                ["split", "train_rows", "test_rows"],
            ),
            step(
                nodes.review_data,
                ["typed_table", "split", "train_rows", "test_rows"],
                ["data_review", "split_table", "split_audit"],
            ),
        ]
    )
