"""The stages in order, and the two runs that are put together from them."""

from functools import cache
from importlib import import_module

from kedro.pipeline import Pipeline

TRAINING = (
    "data_generation",
    "ingestion",
    "challenge",
    "splitting",
    "modelling",
    "tuning",
    "ensembles",
    "evaluation",
    "reporting",
    "registration",
)
# These change nothing in a workspace, so they may run beside a training.
SCORING = ("inference", "monitoring", "whatif")
ALL = (*TRAINING, *SCORING, "threshold", "window")


@cache
def stage(name: str) -> Pipeline:
    """The namespace makes a stage one collapsible box in kedro-viz."""
    nodes = import_module(f"assay.pipelines.{name}.pipeline").create_pipeline()
    return Pipeline(nodes, namespace=name, prefix_datasets_with_namespace=False)


@cache
def training() -> Pipeline:
    return Pipeline(map(stage, TRAINING))


def new_threshold() -> Pipeline:
    """The end of a training, on what a version kept of its own."""
    ending = training().from_nodes("evaluation.choose_threshold", "evaluation.archive_training")
    return stage("threshold") + Pipeline(ending, inputs={"test_rows": "version_test_rows"})
