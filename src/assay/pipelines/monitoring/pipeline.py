from kedro.pipeline import Pipeline

from assay.pipelines.monitoring import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.compare_with_training,
                ["model_in_use", "monitored_rows", "run_settings"],
                "drift",
            ),
            step(nodes.write_monitor_report, ["drift"], ["monitor_page", "monitor_summary"]),
        ]
    )
