"""A recipe is a family with its settings: all that is needed to fit a candidate."""

import re
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import Any, get_args

from assay.errors import AssayError, require_extra, suggestion
from assay.learning.encoding import Categories, Scaling
from assay.learning.families import FAMILIES
from assay.learning.families.family import Family, Settings
from assay.learning.problem import Shape
from assay.parameters import Modelling
from assay.storage import stored

# Settings that every family takes, with their defaults.
PREPARATION: Settings = {
    "scaling": None,
    "categories": None,
    "pairs": 0,
    "log_target": False,
    "imbalance": "none",
    "early_stopping": True,
    "most_rows": None,
    "most_columns": None,
    "seed": 0,
}
RESERVED_NAMES = ("baseline", "blend", "stack", "best", "simplest")
_CHOICES = {
    "scaling": get_args(Scaling),
    "categories": get_args(Categories),
    "imbalance": ("none", "weights", "oversample", "undersample"),
}


@stored
@dataclass(frozen=True)
class Recipe:
    name: str
    family_name: str
    settings: Settings = field(default_factory=dict)

    @classmethod
    def checked(cls, name: str, given: dict[str, Any]) -> "Recipe":
        settings = dict(given)
        family = str(settings.pop("family", name))
        if family not in FAMILIES:
            hint = suggestion(family, FAMILIES)
            raise AssayError(f'The candidate "{name}" has the unknown family "{family}". {hint}')
        if family == "torch":
            require_extra("torch", "torch", f'The candidate "{name}"')
        known = {*PREPARATION, *FAMILIES[family].defaults, *FAMILIES[family].more_settings()}
        for key, value in settings.items():
            if key not in known:
                hint = suggestion(key, sorted(known))
                raise AssayError(f'"{key}" in "{name}" is no setting of {family}. {hint}')
            if key in _CHOICES and value not in _CHOICES[key]:
                hint = suggestion(str(value), _CHOICES[key])
                raise AssayError(f'"{value}" is no choice for {key} in "{name}". {hint}')
        return cls(name, family, settings)

    @property
    def family(self) -> Family:
        return FAMILIES[self.family_name]

    @property
    def preparation(self) -> Settings:
        own = {"scaling": self.family.scaling, "categories": self.family.categories}
        return PREPARATION | own | {k: v for k, v in self.settings.items() if k in PREPARATION}

    @property
    def learner_settings(self) -> Settings:
        return self.family.defaults | {
            k: v for k, v in self.settings.items() if k not in PREPARATION
        }

    def changed(self, name: str | None = None, **settings: Any) -> "Recipe":
        return replace(self, name=name or self.name, settings=self.settings | settings)

    def cost(self, shape: Shape) -> float:
        """Roughly the CPU seconds of one fit."""
        rows = min(shape.rows, self.preparation["most_rows"] or shape.rows)
        shape = shape.narrowed(self.preparation["most_columns"])
        shape = replace(shape, rows=rows, width=shape.width + self.preparation["pairs"])
        try:
            return self.family.cost(shape, self.family.defaults | self.settings)
        except (TypeError, ValueError, ArithmeticError):
            # Settings that make no sense fail in the fit, where the leaderboard shows why.
            return 0.0


def named_recipes(settings: Modelling) -> list[Recipe]:
    named = settings.candidates | settings.extra_candidates
    for name in named:
        if name in RESERVED_NAMES or not re.fullmatch(r"[\w -]+", name):
            raise AssayError(f'A candidate cannot be called "{name}". Use another plain word.')
    return [Recipe.checked(name, given) for name, given in named.items()]


def check_space(family: str, space: Settings) -> None:
    if family != "torch" or find_spec("torch"):
        keys = [key for key in space if key not in _CHOICES]
        Recipe.checked("tuning.spaces", dict.fromkeys(keys) | {"family": family})


def with_shared_settings(recipe: Recipe, settings: Modelling) -> Recipe:
    """`imbalance` and `early_stopping` hold for every candidate that does not set its own."""
    shared = {key: getattr(settings, key) for key in ("imbalance", "early_stopping")}
    changed = {key: value for key, value in shared.items() if value != PREPARATION[key]}
    return replace(recipe, settings=changed | recipe.settings)
