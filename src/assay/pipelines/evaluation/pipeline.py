from kedro.pipeline import Pipeline

from assay.pipelines.evaluation import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.finish_model,
                ["train_rows", "chosen", "predictor"],
                ["unfinished_model", "out_of_fold"],
            ),
            step(nodes.explain_model, ["train_rows", "chosen", "unfinished_model"], "insight"),
            step(
                nodes.trace_learning_curves,
                ["train_rows", "candidates", "params:modelling", "fitter", "params:seed"],
                "curves",
            ),
            step(
                nodes.gather_evidence,
                [
                    *(
                        "data_review",
                        "search_history",
                        "selection",
                        "curves",
                        "insight",
                        "out_of_fold",
                    ),
                    *("test_rows", "fitter", "parameters", "default_settings"),
                ],
                "study",
            ),
            step(
                nodes.choose_threshold,
                ["unfinished_model", "study", "params:evaluation"],
                ["model", "operating_points", "threshold_table"],
            ),
            step(
                nodes.test_once,
                ["model", "study", "champion", "earlier_test_uses", "params:name"],
                ["test_result", "test_uses"],
            ),
            step(
                nodes.tabulate_test,
                ["model", "study", "test_result"],
                ["holdout_metrics", "baseline_holdout", "holdout_input", "holdout_predictions"],
            ),
            step(
                nodes.apply_gate, ["model", "study", "test_result", "params:evaluation"], "verdict"
            ),
        ]
    )
