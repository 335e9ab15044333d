"""The settings that a version carries, and how a later command starts from them."""

from dataclasses import dataclass, field, replace
from typing import Self

from assay.parameters.sections import Parameters
from assay.parameters.trees import Tree, changed_since, merged
from assay.storage import stored

# The other sections say where a command runs and which files it takes. Those never carry over.
CARRIED = (
    "seed",
    "reading",
    "ingestion",
    "splitting",
    "modelling",
    "tuning",
    "ensembles",
    "evaluation",
    "monitoring",
)


def _carried(settings: Tree) -> Tree:
    return {key: settings[key] for key in CARRIED if key in settings}


@stored("VersionSettings")
@dataclass(frozen=True)
class VersionSettings:
    """The settings that made a version."""

    values: Tree
    # What the files in conf/ said then, so that a later edit can be told from an old line.
    from_files: Tree
    # The flags of its training, so that `kedro run` can tell a later training's from them.
    from_flags: Tree = field(default_factory=dict)

    @classmethod
    def of(cls, values: Tree, from_files: Tree, from_flags: Tree) -> Self:
        return cls(_carried(values), _carried(from_files), _carried(from_flags))

    def with_values(self, values: Tree) -> Self:
        return replace(self, values=merged(self.values, values))

    def with_section(self, section: str, source: "VersionSettings") -> Self:
        return replace(
            self,
            values=self.values | {section: source.values[section]},
            from_files=self.from_files | {section: source.from_files.get(section, {})},
        )


@dataclass(frozen=True)
class RunSettings:
    """One run's settings, with the layers that they came from."""

    parameters: Parameters
    defaults: Tree
    from_files: Tree = field(default_factory=dict)
    from_flags: Tree = field(default_factory=dict)  # of this command
    saved_flags: Tree = field(default_factory=dict)  # of the last training, if they apply

    def to_carry(self) -> VersionSettings:
        flags = merged(self.saved_flags, self.from_flags)
        return VersionSettings.of(self.parameters.model_dump(), self.from_files, flags)

    def starting_from(self, version: VersionSettings | None) -> Self:
        """The version's settings, then what has been edited in conf/ since, then the flags."""
        if version is None:
            return self
        edits = changed_since(version.from_files, self.from_files)
        flags = merged(changed_since(version.from_flags, self.saved_flags), self.from_flags)
        inherited = _carried(merged(self.defaults, version.values, edits, flags))
        return replace(
            self, parameters=Parameters.checked(self.parameters.model_dump() | inherited)
        )
