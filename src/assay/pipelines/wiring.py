"""A node that is named after its function."""

from collections.abc import Callable

from kedro.pipeline import Node


def step(function: Callable, inputs: list[str], outputs: str | list[str]) -> Node:
    return Node(function, inputs, outputs, name=function.__name__)
