"""What the challenge found: the skill under each rival split, and what follows from it."""

from dataclasses import dataclass, field

import pandas as pd

from assay.challenge.rivals import Rival
from assay.storage import stored


@stored("Trial")
@dataclass(frozen=True)
class Trial:
    rival: Rival
    # The share of the target's variance that the probe explains, without and with the rival.
    usual_skill: float
    strict_skill: float
    falls: bool  # by enough to matter, and beyond chance
    is_crossed: bool = False
    # Whether the split has to respect it. For a crossed group, leaving its column out may do.
    binds: bool = True
    # Whether its column is a quantity too, as a certificate's value or an engine's age is.
    is_feature: bool = False

    @property
    def fall(self) -> float:
        return self.usual_skill - self.strict_skill


@stored("Challenge")
@dataclass(frozen=True)
class Challenge:
    trials: list[Trial] = field(default_factory=list)
    # The rivals that the split ought to respect, each tried on top of those before it.
    upheld: list[Trial] = field(default_factory=list)
    # Of the group and the time that the split has already, those that matter.
    confirmed: list[Trial] = field(default_factory=list)

    def table(self) -> pd.DataFrame:
        records = [
            [
                f"{'by' if trial.rival.is_order else 'new'} {trial.rival.words}",
                trial.usual_skill,
                trial.strict_skill,
                trial.falls,
                trial in self.upheld,
            ]
            for trial in self.trials
        ]
        return pd.DataFrame(records, columns=["rival", "usual_skill", "skill", "falls", "upheld"])
