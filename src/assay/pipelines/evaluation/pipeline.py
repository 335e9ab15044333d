from kedro.pipeline import Pipeline

from assay.pipelines.evaluation import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return _finish_training() + _decide_and_test()


def _finish_training() -> Pipeline:
    return Pipeline(
        [
            # These two need no fit, so Kedro runs them first, and bad settings cost no time.
            step(nodes.parse_policy, ["params:evaluation"], "policy"),
            step(
                nodes.check_requirements,
                ["train_rows", "policy", "params:evaluation"],
                "evaluation_settings",
            ),
            step(
                nodes.assemble_model,
                ["train_rows", "chosen", "predictor", "run_settings"],
                ["unfinished_model", "out_of_fold"],
            ),
            step(nodes.explain_model, ["train_rows", "chosen", "unfinished_model"], "explanation"),
            step(
                nodes.trace_learning_curves,
                ["train_rows", "candidates", "params:modelling", "fitter", "params:seed"],
                ["curves", "curves_log"],
            ),
            step(
                nodes.write_receipt,
                [
                    "train_rows",
                    "data_review",
                    "run_settings",
                    "modelling_log",
                    "tuning_log",
                    "refit_log",
                    "curves_log",
                ],
                "receipt",
            ),
            step(
                nodes.summarise_training,
                ["data_review", "tuning_result", "selection", "curves", "explanation", "receipt"],
                "training_summary",
            ),
        ]
    )


def _decide_and_test() -> Pipeline:
    """A new threshold runs these again."""
    return Pipeline(
        [
            step(
                nodes.choose_threshold,
                ["unfinished_model", "out_of_fold", "evaluation_settings"],
                ["model", "threshold_table"],
            ),
            step(
                nodes.test_once,
                ["model", "test_rows", "training_summary", "champions", "earlier_test_uses"],
                ["test_result", "test_uses"],
            ),
            step(
                nodes.tabulate_test,
                ["model", "test_rows", "test_result"],
                ["holdout_metrics", "baseline_holdout", "holdout_input", "holdout_predictions"],
            ),
            step(
                nodes.apply_gate,
                ["model", "training_summary", "test_rows", "test_result", "evaluation_settings"],
                "verdict",
            ),
            step(nodes.archive_training, ["training_summary", "out_of_fold", "test_rows"], "study"),
        ]
    )
