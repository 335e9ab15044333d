from kedro.pipeline import Pipeline

from assay.pipelines.reporting import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.tell_story,
                ["model", "study", "operating_points", "test_result", "verdict"],
                ["story", "error_slices", "importance"],
            ),
            step(
                nodes.draw_figures,
                ["story"],
                ["figures", "leaderboard_plot", "learning_curve_plot", "importance_plot"],
            ),
            step(nodes.write_report, ["story", "figures"], "report"),
            step(nodes.write_short_forms, ["story"], ["model_card", "eval_summary"]),
        ]
    )
