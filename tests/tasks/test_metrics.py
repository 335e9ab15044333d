import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics

from assay.statistics.bootstrap import Bootstrap
from assay.statistics.predictions import Predictions
from assay.tasks.classification import Binary, Multiclass
from assay.tasks.regression import Regression

BINARY = Binary(["pass", "fail"])


def two_columns(score):
    return np.column_stack([1 - score, score])


@given(st.integers(0, 10**6))
def test_binary_metrics_equal_scikit_learns(seed):
    random = np.random.default_rng(seed)
    y, score = np.arange(60) % 3 == 0, random.uniform(0.02, 0.98, 60).round(1).clip(0.02, 0.98)
    expected = {
        name: getattr(metrics, f"{name}_score")(y, score >= 0.5)
        for name in ("accuracy", "precision", "recall", "f1")
    }
    expected |= {
        name: getattr(metrics, f"{name}_score")(y, score)
        for name in ("roc_auc", "average_precision")
    }
    expected |= {
        "log_loss": metrics.log_loss(y, score),
        "brier": metrics.brier_score_loss(y, score),
    }
    expected |= zip(
        ["tn", "fp", "fn", "tp"], metrics.confusion_matrix(y, score >= 0.5).ravel(), strict=True
    )
    ours = BINARY.measure(y.astype(float), two_columns(score))
    assert {name: ours[name] for name in expected} == pytest.approx(expected)


@given(st.integers(0, 10**6))
def test_multiclass_and_regression_metrics_equal_scikit_learns(seed):
    random = np.random.default_rng(seed)
    y, scores = np.arange(40) % 4, random.dirichlet(np.full(4, 2), 40)
    ours = Multiclass(list("abcd")).measure(y, scores)
    assert ours["f1"] == pytest.approx(metrics.f1_score(y, scores.argmax(axis=1), average="macro"))
    assert ours["roc_auc"] == pytest.approx(metrics.roc_auc_score(y, scores, multi_class="ovr"))
    assert ours["log_loss"] == pytest.approx(metrics.log_loss(y, scores))
    theirs = [metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score]
    assert list(Regression([]).measure(y, scores[:, :1]).values()) == pytest.approx(
        [f(y, scores[:, 0]) for f in theirs]
    )


@pytest.mark.parametrize("caught", [10, 7, 0])
def test_ten_defects_give_about_the_exact_interval(caught):
    y, score = (np.arange(300) < 10).astype(float), np.where(np.arange(300) < caught, 0.9, 0.1)
    ours = Bootstrap(BINARY, y, np.arange(300), Predictions(two_columns(score), 0.5)).intervals()[
        "recall"
    ]
    assert ours == pytest.approx(tuple(binomtest(caught, 10).proportion_ci()), abs=0.04)


def test_rows_of_one_group_count_for_less():
    units = np.arange(400) // 20
    y = np.random.default_rng(0).normal(size=20)[units]
    model = Predictions(np.zeros((400, 1)), 0.5)
    grouped, loose = (
        np.ptp(Bootstrap(Regression([]), y, u, model).intervals()["mae"])
        for u in (units, np.arange(400))
    )
    assert grouped > 3 * loose
