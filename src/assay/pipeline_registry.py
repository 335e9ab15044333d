"""The pipelines that `kedro run --pipelines` can name."""

from kedro.pipeline import Pipeline

from assay.pipelines import stages
from assay.project import extensions


def register_pipelines() -> dict[str, Pipeline]:
    return {
        "__default__": stages.training(),
        **{name: stages.stage(name) for name in (*stages.TRAINING, *stages.SCORING, "window")},
        # No split is made without its challenge.
        "splitting": stages.stage("challenge") + stages.stage("splitting"),
        "threshold": stages.new_threshold(),
        **extensions.team_pipelines(extensions.bootstrapped_workspace()),
    }
