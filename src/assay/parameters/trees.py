"""Settings as nested dictionaries, and laying one over another."""

from typing import Any

from assay.errors import AssayError
from assay.text.locations import without_login

Tree = dict[str, Any]


def merged(*layers: Tree) -> Tree:
    """Lay each over the ones before it, key by key at every depth."""
    result: Tree = {}
    for layer in layers:
        for key, value in layer.items():
            if isinstance(value, dict) and isinstance(result.get(key), dict):
                value = merged(result[key], value)
            result[key] = value
    return result


def nested(dotted: Tree) -> Tree:
    if not isinstance(dotted, dict):
        raise AssayError('params takes a dictionary, such as {"splitting.folds": 10}.')

    def branch(key: str, value: Any) -> Tree:
        first, _, rest = key.partition(".")
        return {first: branch(rest, value) if rest else value}

    return merged(*(branch(key, value) for key, value in dotted.items()))


def changed_since(earlier: Tree, now: Tree) -> Tree:
    """What `now` adds or sets otherwise. A key that it no longer has is no change."""
    changes = {}
    for key, value in now.items():
        if isinstance(value, dict) and isinstance(earlier.get(key), dict):
            if inner := changed_since(earlier[key], value):
                changes[key] = inner
        elif key not in earlier or value != earlier[key]:
            changes[key] = value
    return changes


def without_logins(value: Any) -> Any:
    """Settings as they may be written down."""
    if isinstance(value, dict):
        return {key: without_logins(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [without_logins(entry) for entry in value]
    return without_login(value) if isinstance(value, str) else value
