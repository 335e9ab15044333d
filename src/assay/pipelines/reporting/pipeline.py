from kedro.pipeline import Pipeline

from assay.pipelines.reporting import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.interpret_result,
                ["model", "study", "threshold_table", "test_result", "verdict"],
                "report_context",
            ),
            step(nodes.tabulate_errors, ["report_context"], ["error_slices", "error_by_period"]),
            step(nodes.tabulate_drivers, ["report_context"], ["importance", "rule_counts"]),
            step(nodes.draw_figures, ["report_context"], "figures"),
            step(
                nodes.pick_previews,
                ["figures"],
                ["leaderboard_plot", "learning_curve_plot", "importance_plot"],
            ),
            step(nodes.write_report, ["report_context", "figures"], "report"),
            step(nodes.write_short_forms, ["report_context"], ["model_card", "eval_summary"]),
        ]
    )
