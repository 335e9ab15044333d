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
                "given_evaluation_settings",
            ),
            step(nodes.learn_error_spread, ["train_rows", "chosen"], "error_spread"),
            step(
                nodes.learn_risk_at_the_limits,
                [
                    "train_rows",
                    "chosen",
                    "error_spread",
                    "params:modelling",
                    "params:ensembles",
                    "fitter",
                    "params:seed",
                ],
                ["fold_uncertainty", "limits_log"],
            ),
            step(
                nodes.average_or_refit_risk,
                ["train_rows", "fold_uncertainty", "selection", "fitter", "params:seed"],
                ["uncertainty", "limits_refit_log"],
            ),
            step(
                nodes.assemble_model,
                ["train_rows", "chosen", "predictor", "uncertainty", "explanation", "run_settings"],
                ["assembled_model", "out_of_fold"],
            ),
            step(
                nodes.inherit_decisions,
                ["assembled_model", "given_evaluation_settings", "champions", "run_settings"],
                ["unfinished_model", "evaluation_settings"],
            ),
            step(
                nodes.refit_on_all_rows,
                [
                    "unfinished_model",
                    "train_rows",
                    "test_rows",
                    "candidates",
                    "tuning_result",
                    "uncertainty",
                    "params:ensembles.refit_all",
                    "fitter",
                    "params:seed",
                ],
                "refit",
            ),
            step(nodes.explain_model, ["train_rows", "chosen", "fold_uncertainty"], "explanation"),
            step(nodes.find_rules, ["train_rows", "explanation"], "rules"),
            step(
                nodes.profile_part_curves,
                ["train_rows", "chosen", "assembled_model", "explanation", "part_curves"],
                "curve_profiles",
            ),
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
                    "limits_log",
                    "limits_refit_log",
                    "curves_log",
                ],
                "receipt",
            ),
            step(
                nodes.summarise_training,
                [
                    "data_review",
                    "tuning_result",
                    "selection",
                    "curves",
                    "explanation",
                    "curve_profiles",
                    "rules",
                    "receipt",
                ],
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
                [
                    "model",
                    "test_rows",
                    "out_of_fold",
                    "training_summary",
                    "champions",
                    "earlier_test_uses",
                ],
                ["test_result", "test_uses"],
            ),
            step(
                nodes.tabulate_test,
                ["model", "test_rows", "test_result"],
                ["holdout_metrics", "baseline_holdout", "holdout_input", "holdout_predictions"],
            ),
            step(
                nodes.record_performance,
                ["model", "out_of_fold", "test_rows", "test_result"],
                "track_record",
            ),
            step(
                nodes.apply_gate,
                [
                    "model",
                    "training_summary",
                    "out_of_fold",
                    "test_rows",
                    "test_result",
                    "track_record",
                    "evaluation_settings",
                ],
                "verdict",
            ),
            step(
                nodes.archive_training,
                ["training_summary", "out_of_fold", "test_rows", "unfinished_model", "refit"],
                "study",
            ),
        ]
    )
