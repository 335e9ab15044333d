"""Learning the risk of being outside the limits.

A regression spends its skill on the whole range of the target, and most of that is far from a
limit. So where enough parts are outside, two more models attend to the limits, and a logistic
stack of all three calibrates the risk.
"""

from dataclasses import dataclass, replace

import numpy as np

from assay.learning.candidates import Candidate
from assay.learning.combining import Combiner, fit_stack
from assay.learning.ensembles import CrossFitter
from assay.learning.fitter import FitLog, Fitter
from assay.learning.limit_risk import Exceedance, LimitModel, LimitRisk
from assay.learning.planning.lineup import line_up
from assay.learning.selection import refit, select
from assay.learning.specs import CandidateSpec, named_specs
from assay.learning.spread import FittedSpread, fit_spread
from assay.learning.training_data import TrainingData, telling_rows
from assay.parameters.bounds import Bounds
from assay.parameters.sections import EnsemblesSettings, ModellingSettings
from assay.statistics.predictions import binary_scores
from assay.tables.typing.schema import Schema
from assay.tasks import Regression, Task
from assay.tasks.specified import CONFORMANCE

# Of the validated rows, to calibrate on and to teach a classifier anything.
MIN_DEFECTS, MIN_DEFECTS_TO_CLASSIFY = 20, 60
# So many of the parts, those nearest to a limit, keep most of the variation of a squashed margin.
FOCUS_SHARE = 0.25
POSITIVE = Bounds(low=0)
# These models only sharpen the regression's, so they get less than it did.
LESSER_EFFORT = {"quick": "quick", "standard": "quick", "thorough": "standard"}


@dataclass(frozen=True)
class LimitTarget:
    """The margin to the limits, squashed by tanh. With no scale, only its sign is left."""

    limits: Bounds
    scale: float | None

    def of(self, data: TrainingData) -> TrainingData:
        margin = self.limits.margin(data.y)
        task: Task = Regression([]) if self.scale else CONFORMANCE
        y = np.tanh(margin / self.scale) if self.scale else (margin < 0).astype(float)
        return data.with_target(task, y)


@dataclass(frozen=True)
class FittedRisk:
    risk: LimitRisk
    held_out: np.ndarray
    # What each of the risk's models learned and was chosen from.
    origins: list[tuple[LimitTarget, list[Candidate]]]

    def refitted(
        self, data: TrainingData, fitter: Fitter, seed: int
    ) -> tuple["FittedRisk", FitLog]:
        models, log = [], FitLog()
        for model, (target, candidates) in zip(self.risk.models, self.origins, strict=True):
            predictor, own_log = refit(target.of(data), model.predictor, candidates, fitter, seed)
            models.append(replace(model, predictor=predictor))
            log += own_log
        return replace(self, risk=replace(self.risk, models=models)), log


@dataclass(frozen=True)
class RiskFitter:
    schema: Schema
    modelling: ModellingSettings
    ensembles: EnsemblesSettings
    fitter: Fitter
    seed: int

    def fit(
        self, data: TrainingData, estimates: np.ndarray, spread: FittedSpread
    ) -> tuple[FittedRisk, FitLog]:
        """`estimates` are the regression's out-of-fold ones."""
        limits = self.schema.limits
        assert limits
        exceedance = _fit_exceedance(limits, data, estimates, spread)
        risks = [exceedance(estimates, spread.held_out)]
        margins = limits.margin(data.y[data.validated])
        if (defects := np.sum(margins < 0)) < MIN_DEFECTS:
            risk = LimitRisk(exceedance, [], Combiner.identity(), is_extrapolated=True)
            return FittedRisk(risk, risks[0], []), FitLog()

        scale = np.quantile(np.abs(margins[margins != 0]), FOCUS_SHARE)
        squashed, classes = LimitTarget(limits, float(scale)), LimitTarget(limits, None)
        models, origins, log = [], [], FitLog()
        for target in [squashed, classes] if defects >= MIN_DEFECTS_TO_CLASSIFY else [squashed]:
            own = target.of(data)
            candidates, own_log = self.fitter.candidates(own, self._specs(own), self.seed)
            log += replace(own_log, cuts=["the fits near the limits"] if own_log.cuts else [])
            baseline, *others = candidates
            if baseline.failure or all(each.failure for each in others):
                continue
            model, held_out = self._choose(own, candidates)
            models.append(model)
            origins.append((target, candidates))
            risks.append(held_out)

        stacker = CrossFitter(classes.of(data), calibrate=True)
        stack, stacked = stacker.fit(fit_stack, np.array([binary_scores(each) for each in risks]))
        risk = LimitRisk(exceedance, models, stack, is_extrapolated=False)
        return FittedRisk(risk, stacked[:, 1], origins), log

    def _specs(self, data: TrainingData) -> list[CandidateSpec]:
        effort = LESSER_EFFORT[self.modelling.effort]
        settings = self.modelling.model_copy(update={"effort": effort})
        specs, _ = line_up(data, self.schema, named_specs(settings), settings, time_limit=None)
        return specs

    def _choose(
        self, data: TrainingData, candidates: list[Candidate]
    ) -> tuple[LimitModel, np.ndarray]:
        settings = self.ensembles.model_copy(update={"choose": "best"})
        chosen, _ = select(data, candidates, data.task.loss_metric, settings)
        scores = chosen.scores[:, -1]
        if data.task is CONFORMANCE:
            return LimitModel(chosen.predictor), scores
        spread = fit_spread(data, scores)
        exceedance = _fit_exceedance(POSITIVE, data, scores, spread)
        model = LimitModel(chosen.predictor, spread.spread, exceedance)
        return model, exceedance(scores, spread.held_out)


def _fit_exceedance(
    limits: Bounds, data: TrainingData, estimates: np.ndarray, spread: FittedSpread
) -> Exceedance:
    telling = telling_rows(len(estimates), ordered=data.ordered)
    y = data.y[data.validated]
    return Exceedance.fit(limits, y[telling], estimates[telling], spread.held_out[telling])
