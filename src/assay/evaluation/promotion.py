"""Whether a judged model takes the champion's place."""

from dataclasses import dataclass

from assay.evaluation.gate import Verdict
from assay.evaluation.holdout import HoldoutResult


@dataclass(frozen=True)
class Promotion:
    promote: bool
    # The MLflow run of the champion that the model was compared with, if there was one. The
    # decision lapses if somebody has promoted another version since.
    replaces: str | None


def promotion_for(verdict: Verdict, holdout: HoldoutResult) -> Promotion:
    return Promotion(
        promote=verdict.passed and verdict.settings["promotion"] == "auto",
        replaces=holdout.comparison.run_id if holdout.comparison else None,
    )
