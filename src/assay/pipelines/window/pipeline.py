from kedro.pipeline import Pipeline

from assay.pipelines.window import nodes
from assay.pipelines.wiring import step


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                nodes.recall_process,
                ["version_archive", "params:window"],
                ["process", "window_test_rows"],
            ),
            step(nodes.map_settings, ["process"], "response_surface"),
            step(nodes.search_ranges, ["response_surface"], "best_ranges"),
            step(nodes.estimate_gain, ["response_surface", "best_ranges"], "unchecked_window"),
            step(
                nodes.check_on_test_rows,
                ["unchecked_window", "window_test_rows", "earlier_test_uses"],
                ["process_window", "window_test_uses"],
            ),
            step(nodes.write_window, ["process_window"], ["window_page", "window_summary"]),
        ]
    )
