"""What a model was released on: its promise, the requirements, its cost, coverage and bias."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from assay.model.limits import Limit
from assay.model.model import Model
from assay.parameters.sections import EvaluationSettings
from assay.statistics.bootstrap import Estimate
from assay.tasks.metrics import COUNTS
from assay.text.wording import counted, metric_title

Kind = Literal["promise", "requirement", "cost", "coverage", "bias"]
# Kept and broken hold for the whole interval. The two between them go by the value alone.
State = Literal["kept", "not disproved", "in doubt", "broken", "not measurable"]

# These depend on the number of rows or on the machine, so only the gate checks them.
NOT_WATCHED = (*COUNTS, "latency_ms")
COST_ROWS = 1000
MIN_COVERAGE_ALLOWANCE = 0.02
BIAS_SHARE = 0.25  # of the usual RMSE


@dataclass(frozen=True)
class Commitment:
    kind: Kind
    title: str
    limit: Limit
    source: str  # where the limit comes from
    estimate: Estimate | None

    @property
    def state(self) -> State:
        if self.estimate is None:
            return "not measurable"
        if self.limit.is_contradicted_by(self.estimate):
            return "broken"
        if all(map(self.limit.admits, self.estimate.interval)):
            return "kept"
        return "not disproved" if self.limit.admits(self.estimate.value) else "in doubt"

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "figure": self.limit.figure,
            "limit": str(self.limit),
            "value": self.estimate and self.estimate.value,
            "interval": self.estimate and self.estimate.interval,
            "state": self.state,
        }


def commitments(
    model: Model, settings: EvaluationSettings, estimates: dict[str, Estimate]
) -> list[Commitment]:
    def held(kind: Kind, limit: Limit, source: str) -> Commitment:
        return Commitment(
            kind, metric_title(limit.figure), limit, source, estimates.get(limit.figure)
        )

    found = []
    if promise := Limit.promised(model.operating_point, model.record):
        found.append(held("promise", promise, "as promised"))
    for name, requirement in settings.requirements.items():
        if name not in NOT_WATCHED:
            found.append(held("requirement", Limit.required(name, requirement), "as required"))
    if model.intervals:
        found.append(held("coverage", _coverage(model, model.intervals.coverage), "as promised"))
        bias = BIAS_SHARE * model.reference.estimate.mean
        found.append(held("bias", Limit("bias", -bias, bias), "a quarter of the usual RMSE"))
    for cost, source in _highest_costs(model, estimates):
        spent = estimates["cost"].times(COST_ROWS) if "cost" in estimates else None
        title = f"cost for {counted(COST_ROWS, settings.unit)}"
        found.append(Commitment("cost", title, Limit("cost", high=COST_ROWS * cost), source, spent))
    return found


def _coverage(model: Model, promised: float) -> Limit:
    limit = Limit("interval_coverage", low=promised, allowance=MIN_COVERAGE_ALLOWANCE)
    if model.record is None:
        return limit
    validated = model.record.validation[limit.figure]
    return replace(limit, allowance=max(validated.value - validated.low, limit.allowance))


def _highest_costs(model: Model, estimates: dict[str, Estimate]) -> Iterator[tuple[float, str]]:
    point = model.operating_point
    if not point or point.policy.kind != "cost":
        return
    if model.record:
        yield model.record.widest("cost")[1], "the most that its release allowed for"
    if "defect_rate" in estimates:
        rate = estimates["defect_rate"]
        # Each at the end of the rate's interval that favours the model: a month may have no defect.
        without = {
            way: max(point.policy.cost_without_a_model(end)[way] for end in rate.interval)
            for way in point.policy.cost_without_a_model(rate.value)
        }
        cheapest = min(without, key=without.__getitem__)
        yield without[cheapest], f"what {cheapest} could cost"
