"""What all pipelines share."""

from collections.abc import Callable, Iterable

from kedro.pipeline import Node

# A node with this tag gets the paths of its inputs' files instead of their contents.
TAKES_PATHS = "takes_paths"


def step(
    function: Callable, inputs: list[str], outputs: str | list[str], *, tags: Iterable[str] = ()
) -> Node:
    """A node that is named after its function."""
    return Node(function, inputs, outputs, name=function.__name__, tags=tags)
