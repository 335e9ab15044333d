"""The model in use, as a new version finds it."""

from dataclasses import dataclass

from assay.model.model import Model
from assay.model.usual_skill import UsualSkill
from assay.text.names import label_key


@dataclass(frozen=True)
class Incumbent:
    """A champion that loads."""

    in_use: Model
    tested: Model  # the same, unless it went on to learn from its test rows
    skill: UsualSkill


@dataclass(frozen=True)
class Champion:
    version: str
    run_id: str
    incumbent: Incumbent | str  # or why it does not load

    def of_the_same_outcomes(self, model: Model) -> Incumbent | None:
        if isinstance(self.incumbent, str):
            return None
        return self.incumbent if _outcomes(self.incumbent.in_use) == _outcomes(model) else None


def _outcomes(model: Model) -> list[str]:
    return [label_key(name) for name in (model.schema.target.name, *model.schema.labels)]
