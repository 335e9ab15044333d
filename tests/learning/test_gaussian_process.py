from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import Matern

from assay.learning.families.gaussian_process import negative_log_likelihood


def draw(seed, outputs):
    random = np.random.default_rng(seed)
    return (
        random.normal(-0.7, 0.4, size=5),
        random.normal(size=(25, 3)),
        random.normal(size=(25, outputs)),
    )


@given(
    seed=st.integers(0, 10**6),
    outputs=st.sampled_from([1, 3]),
    kernel=st.sampled_from(["matern", "laplace"]),
)
def test_the_gradient_equals_finite_differences(seed, outputs, kernel):
    theta, x, y = draw(seed, outputs)
    loss = partial(negative_log_likelihood, x=x, y=y, kernel=kernel, evenness=0.7)
    steps = 1e-5 * np.eye(len(theta))
    differences = [(loss(theta + step)[0] - loss(theta - step)[0]) / 2e-5 for step in steps]
    np.testing.assert_allclose(loss(theta)[1], differences, atol=1e-5)


@pytest.mark.parametrize(("kernel", "nu"), [("matern", 1.5), ("laplace", 0.5)])
def test_the_loss_is_the_likelihood_under_scikit_learns_kernel(kernel, nu):
    theta, x, y = draw(0, outputs=1)
    length_scales = np.sqrt(2 * nu) / np.exp(theta[0] + theta[2:])
    k = Matern(length_scales, nu=nu)(x) + np.exp(theta[1]) * np.eye(len(x))
    variance = np.mean(np.linalg.solve(k, y) * y)
    constant = len(x) / 2 * (1 + np.log(2 * np.pi))
    expected = -multivariate_normal(cov=variance * k).logpdf(y[:, 0]) - constant
    assert negative_log_likelihood(theta, x, y, kernel, evenness=0)[0] == pytest.approx(expected)
