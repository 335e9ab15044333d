from functools import cache

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor

from assay.learning.families import FAMILIES
from assay.learning.families.family import FitData
from assay.learning.folds import FitJob, fit_fold
from assay.learning.specs import CandidateSpec
from assay.learning.training_data import TrainingData
from assay.storage import archive
from assay.tasks.regression import Regression
from tests.helpers import inspections, split_frame

RECIPES = {name: {} for name in FAMILIES if name not in ("baseline", "torch")} | {
    "lasso": {"family": "linear", "lasso": True},
    "quadratic": {"family": "linear", "degree": 2, "alpha": 10},
    "decision_tree": {"min_samples_leaf": 40},
    "screened": {"family": "lightgbm", "most_columns": 3, "pairs": 2},
    "paired": {"family": "lightgbm", "pairs": 4},
}


@cache
def training_data(classes):
    table = inspections(900, kind="plain", classes=classes)
    table.loc[::17, "sensor_1"] = np.nan
    return TrainingData.of(split_frame(table, params={"splitting.folds": 3})[1])


def fitted(name, settings, classes):
    rows = training_data(classes)
    fit = fit_fold(rows, FitJob(CandidateSpec.checked(name, settings), 0, 0))
    return fit, rows.task.measure(rows.y[rows.folds[0][1]], fit.valid_scores)


@pytest.mark.parametrize(
    ("name", "classes"),
    [(name, k) for name in RECIPES for k in (2, 3, 0) if k or name != "discriminant"],
)
def test_every_family_learns_and_scores_the_same_alone_and_after_reloading(name, classes, tmp_path):
    fit, metrics = fitted(name, RECIPES[name], classes)
    assert metrics["roc_auc"] > 0.7 if classes else metrics["r2"] > 0.2
    archive.dump(fit.model, tmp_path / "model")
    x = training_data(classes).x[training_data(classes).folds[0][1]]
    reloaded = archive.load(tmp_path / "model")
    np.testing.assert_allclose(
        np.vstack([reloaded(row[None]) for row in x[:20]]), fit.valid_scores[:20], atol=1e-9
    )


def test_stored_trees_score_as_scikit_learns_own():
    x = np.random.default_rng(0).normal(size=(200, 4)).astype(np.float32)
    y = x[:, 0] * x[:, 1]
    ours = FAMILIES["extra_trees"].fit(
        FitData(task=Regression([]), x=x, y=y, units=np.arange(200), seed=3), {"n_estimators": 10}
    )
    theirs = ExtraTreesRegressor(10, random_state=3).fit(x, y)
    np.testing.assert_allclose(ours.scorer(-x)[:, 0], theirs.predict(-x), atol=1e-5)


@pytest.mark.parametrize("imbalance", ["weights", "oversample", "undersample"])
def test_scores_stay_probabilities_after_rebalancing(imbalance):
    fit, _ = fitted("linear", {"imbalance": imbalance}, 2)
    assert fit.valid_scores[:, 1].mean() == pytest.approx(training_data(2).y.mean(), abs=0.03)


def test_a_booster_keeps_its_best_round():
    fit, metrics = fitted("lightgbm", {"learning_rate": 0.2}, 2)
    rounds, _, validation = np.transpose(fit.history)
    assert fit.rounds == rounds[validation.argmin()] < rounds[-1]
    assert metrics["log_loss"] == pytest.approx(validation.min(), rel=1e-4)


@pytest.mark.parametrize("name", ["hist_gradient_boosting", "random_forest", "decision_tree"])
def test_stored_trees_send_gaps_where_the_estimator_does(name):
    table, random = inspections(900, kind="plain"), np.random.default_rng(0)
    table["result"] = np.where(table["sensor_0"] < -0.8, "fail", "pass")
    table.loc[(table["result"] == "fail") & (random.random(900) < 0.7), "sensor_0"] = np.nan
    rows = TrainingData.of(split_frame(table)[1])
    fit = fit_fold(rows, FitJob(CandidateSpec.checked(name, {"scaling": "keep_gaps"}), 0, 0))
    assert rows.task.score("roc_auc", rows.y[rows.folds[0].valid], fit.valid_scores) > 0.97


def test_stored_trees_split_on_categories_as_the_estimator_does():
    random = np.random.default_rng(0)
    x = np.column_stack([random.normal(size=600), 3 * random.integers(12, size=600)])
    y = x[:, 0] + random.normal(size=36)[x[:, 1].astype(int)]
    x[::9, 1] = np.nan
    x = x.astype(np.float32)
    data = FitData(task=Regression([]), x=x, y=y, units=np.arange(600), seed=0, categorical=[1])
    ours = FAMILIES["hist_gradient_boosting"].fit(data, {"max_iter": 20}).scorer
    theirs = HistGradientBoostingRegressor(max_iter=20, categorical_features=[1]).fit(x, y)
    x[::7, 1] = 1  # a level that neither has seen
    assert ours.level_sets
    np.testing.assert_allclose(ours(x)[:, 0], theirs.predict(x), atol=1e-5)


def test_a_copy_that_differs_from_its_estimator_fails_the_fit():
    x = np.random.default_rng(0).random((100, 2), np.float32)
    data = FitData(task=Regression([]), x=x, y=x[:, 0] + 1, units=np.arange(100), seed=0)
    with pytest.raises(ValueError, match="cannot be stored exactly"):
        FAMILIES["hist_gradient_boosting"].fit(data, {"loss": "poisson", "max_iter": 3})


@pytest.mark.parametrize("imbalance", ["weights", "oversample", "undersample"])
def test_rebalanced_scores_keep_the_defect_rate(imbalance):
    table, random = inspections(3000, kind="plain"), np.random.default_rng(0)
    table["result"] = np.where(table["sensor_0"] + random.normal(0, 2, 3000) > 2.3, "fail", "pass")
    rows = TrainingData.of(split_frame(table)[1])
    spec = CandidateSpec.checked("lightgbm", {"imbalance": imbalance})
    scores = fit_fold(rows, FitJob(spec, 0, 0)).valid_scores
    assert scores[:, 1].mean() == pytest.approx(rows.y.mean(), rel=0.25)


def test_a_metric_that_rises_is_not_minimised():
    fit, _ = fitted("lightgbm", {"metric": "auc"}, 2)
    rows = training_data(2)
    reached = rows.task.score("roc_auc", rows.y[rows.folds[0].valid], fit.valid_scores)
    assert reached == pytest.approx(1 - min(loss for _, _, loss in fit.history))
    assert fit.rounds > 5
