"""The pipelines that `kedro run --pipelines` can name."""

from kedro.pipeline import Pipeline

from assay.pipelines import stages


def register_pipelines() -> dict[str, Pipeline]:
    return {
        "__default__": stages.training(),
        **{name: stages.stage(name) for name in (*stages.TRAINING, "inference", "monitoring")},
        "threshold": stages.new_threshold(),
    }
