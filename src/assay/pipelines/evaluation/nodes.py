from collections.abc import Callable
from typing import Any

import pandas as pd

from assay.learning import plan
from assay.learning.candidates import Candidate, ranked
from assay.learning.curves import Curves, trace_curves
from assay.learning.ensembles import Contender
from assay.learning.fitter import Fitter
from assay.learning.predictor import Predictor
from assay.learning.problem import Problem
from assay.model import finishing, gate, holdout
from assay.model.finishing import OutOfFold
from assay.model.gate import Verdict
from assay.model.holdout import Holdout
from assay.model.insight import Insight, look_inside
from assay.model.model import Model
from assay.model.receipt import receipt
from assay.model.rivalry import Champion
from assay.model.study import DataReview, Selection, Study
from assay.parameters import Evaluation, Modelling, Parameters
from assay.tables.splits import Part


def finish_model(train: Part, chosen: Contender, predictor: Predictor) -> tuple[Model, OutOfFold]:
    return finishing.finish(train, chosen.scores, predictor)


def explain_model(train: Part, chosen: Contender, model: Model) -> Insight:
    return look_inside(Problem.of(train), chosen, model.schema.features, list(model.typical))


def trace_learning_curves(
    train: Part, candidates: list[Candidate], modelling: Modelling, fitter: Fitter, seed: int
) -> Curves:
    problem = Problem.of(train)
    leaders = ranked(problem, candidates, problem.task.loss_metric)
    seconds = plan.CURVE_SHARE * plan.budget(problem.shape, modelling.effort)
    return trace_curves(problem, leaders, fitter, seed, seconds)


def gather_evidence(
    data: DataReview,
    trials: pd.DataFrame,
    selection: Selection,
    curves: Curves,
    insight: Insight,
    held: OutOfFold,
    test: Part,
    fitter: Fitter,
    parameters: dict[str, Any],
    defaults: dict[str, Any],
) -> Study:
    facts = receipt(test.table, data.split, Parameters.checked(parameters), defaults, fitter)
    return Study(data, trials, selection, curves, insight, held, test, facts)


def choose_threshold(
    model: Model, study: Study, settings: Evaluation
) -> tuple[Model, pd.DataFrame, pd.DataFrame]:
    finished, table = finishing.set_threshold(model, study.held, settings)
    return finished, table, table


def test_once(
    model: Model,
    study: Study,
    champion: Callable[[str], Champion | None],
    earlier_uses: Callable[[str], int],
    name: str | None,
) -> tuple[Holdout, dict[str, int]]:
    uses = earlier_uses(holdout.identity_of(study.test))
    result = holdout.evaluate(model, study, champion(name or study.receipt["name"]), uses)
    return result, {result.identity: result.uses}


def tabulate_test(model: Model, study: Study, result: Holdout) -> tuple[Any, ...]:
    return (
        *holdout.metric_files(model, study.test, result),
        holdout.holdout_input(study.test),
        holdout.holdout_predictions(model, study.test, result),
    )


def apply_gate(model: Model, study: Study, result: Holdout, settings: Evaluation) -> Verdict:
    return gate.judge(model, study, result, settings)
