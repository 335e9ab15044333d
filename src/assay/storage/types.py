"""The dataclasses that a stored file may hold, by the keys that stand for them there."""

from collections.abc import Callable
from typing import TypeVar

Class = TypeVar("Class", bound=type)

TYPE_OF_KEY: dict[str, type] = {}
KEY_OF_TYPE: dict[type, str] = {}


def stored(key: str) -> Callable[[Class], Class]:
    """Allow a dataclass in stored files, under a key that never changes.

    The class may be renamed and moved freely. A change to its fields needs a migration.
    """

    def register(cls: Class) -> Class:
        known = TYPE_OF_KEY.get(key, cls)
        # A notebook that reloads a module defines the same class again.
        if (known.__module__, known.__name__) != (cls.__module__, cls.__name__):
            raise ValueError(f'The stored key "{key}" already belongs to {known}.')
        TYPE_OF_KEY[key], KEY_OF_TYPE[cls] = cls, key
        return cls

    return register
