from kedro.pipeline import Pipeline

from assay.pipelines.monitoring import nodes
from assay.pipelines.wiring import TAKES_PATHS, step

FILES = ["monitor_page", "monitor_summary"]


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.link_monitored_rows,
                ["model_in_use", "monitored_rows", "run_settings"],
                "monitored_parts",
            ),
            step(
                nodes.check_new_rows, ["model_in_use", "monitored_parts", "run_settings"], "check"
            ),
            step(nodes.write_monitor_report, ["check", "earlier_checks"], FILES),
            step(nodes.gather_check_files, FILES, "check_files", tags=[TAKES_PATHS]),
            step(nodes.record_check, ["check", "check_files"], "recorded_check"),
        ]
    )
