"""A candidate's specification is a family with its settings: all that is needed to fit it."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Self, get_args

from assay.errors import AssayError, require_extra, suggestion
from assay.learning.encoding import Categories, Scaling
from assay.learning.families import FAMILIES
from assay.learning.families.family import Family, Hyperparameters
from assay.learning.shape import Inputs, TableShape
from assay.parameters.sections import ModellingSettings
from assay.storage import stored

# Settings that every family takes, with their defaults.
PREPARATION: Hyperparameters = {
    "scaling": None,
    "categories": None,
    "pairs": 0,
    "log_target": False,
    "imbalance": "none",
    "early_stopping": True,
    "inputs": "all",
    "most_rows": None,
    "most_columns": None,
    "principal_components": None,
    "half_life": None,
    "seed": 0,
}
RESERVED_NAMES = ("baseline", "blend", "stack", "best", "simplest")
CHOICES = {
    "scaling": get_args(Scaling),
    "categories": get_args(Categories),
    "inputs": get_args(Inputs),
    "imbalance": ("none", "weights", "oversample", "undersample"),
}


@stored("Recipe")
@dataclass(frozen=True)
class CandidateSpec:
    name: str
    family_name: str
    settings: Hyperparameters = field(default_factory=dict)

    @classmethod
    def checked(cls, name: str, given: dict[str, Any]) -> "CandidateSpec":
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
            if key in CHOICES and value not in CHOICES[key]:
                hint = suggestion(str(value), CHOICES[key])
                raise AssayError(f'"{value}" is no choice for {key} in "{name}". {hint}')
        half_life = settings.get("half_life")
        if half_life is not None and not (
            isinstance(half_life, int | float) and 0 < half_life <= 1
        ):
            raise AssayError(f'half_life in "{name}" is a share of the training rows, such as 0.1.')
        return cls(name, family, settings)

    @property
    def family(self) -> Family:
        return FAMILIES[self.family_name]

    @property
    def preparation(self) -> Hyperparameters:
        of_family = {"scaling": self.family.scaling, "categories": self.family.categories}
        own = {key: value for key, value in self.settings.items() if key in PREPARATION}
        return PREPARATION | of_family | own

    @property
    def learner_settings(self) -> Hyperparameters:
        own = {key: value for key, value in self.settings.items() if key not in PREPARATION}
        return self.family.defaults | own

    def changed(self, /, **settings: Any) -> Self:
        return replace(self, settings=self.settings | settings)

    def cost(self, shape: TableShape) -> float:
        """Roughly the CPU seconds of one fit."""
        rows = min(shape.rows, self.preparation["most_rows"] or shape.rows)
        shape = shape.of(self.preparation["inputs"]).narrowed(self.preparation["most_columns"])
        shape = shape.narrowed(self.preparation["principal_components"])
        shape = replace(shape, rows=rows, width=shape.width + self.preparation["pairs"])
        try:
            return self.family.cost(shape, self.family.defaults | self.settings)
        except (TypeError, ValueError, ArithmeticError):
            # Settings that make no sense fail in the fit, where the leaderboard shows why.
            return 0.0


BASELINE_SPEC = CandidateSpec(name="baseline", family_name="baseline")


def named_specs(settings: ModellingSettings) -> list[CandidateSpec]:
    named = settings.candidates | settings.extra_candidates
    for name in named:
        if name in RESERVED_NAMES or not re.fullmatch(r"[\w -]+", name):
            raise AssayError(f'A candidate cannot be called "{name}". Use another plain word.')
    return [CandidateSpec.checked(name, given) for name, given in named.items()]


def with_shared_settings(spec: CandidateSpec, settings: ModellingSettings) -> CandidateSpec:
    """`imbalance` and `early_stopping` hold for every candidate that does not set its own."""
    shared = {key: getattr(settings, key) for key in ("imbalance", "early_stopping")}
    changed = {key: value for key, value in shared.items() if value != PREPARATION[key]}
    return replace(spec, settings=changed | spec.settings)
