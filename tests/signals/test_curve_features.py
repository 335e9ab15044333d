import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.signals.curve_features import CurveFeatures
from assay.signals.curves import ABSENT, Curves

FEATURES = CurveFeatures.plan(["torque", "angle"], np.array([50, 64, 90]))
NAMES = FEATURES.overview_names + [each.name for each in FEATURES.details]


def random_curves(lengths):
    readings = np.random.default_rng(0).normal(size=(2, sum(lengths))).astype(np.float32)
    return Curves(FEATURES.channels, readings, np.array(lengths))


@settings(max_examples=15)
@given(st.lists(st.integers(1, 300), min_size=1, max_size=4))
def test_a_curve_of_any_length_has_the_same_features_alone_and_among_others(lengths):
    curves = random_curves(lengths)
    together = np.hstack(FEATURES(curves))
    assert np.isfinite(together).all()
    np.testing.assert_array_equal(np.hstack(FEATURES(curves.take(np.array([0])))), together[:1])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("curve length", len),
        ("torque, last eighth, maximum", lambda torque: torque[-8:].max()),
        ("torque, second quarter, mean", lambda torque: torque[16:32].mean()),
        ("torque, readings 17 to 32, spread", lambda torque: torque[16:32].std()),
        ("torque, last 8 readings, minimum", lambda torque: torque[-8:].min()),
        ("torque, whole curve, maximum of the slope", lambda torque: np.diff(torque).max()),
    ],
)
def test_a_feature_is_what_its_name_says(name, expected):
    curves = random_curves([64])
    value = np.hstack(FEATURES(curves))[0, NAMES.index(name)]
    assert value == pytest.approx(expected(curves.readings[0]), rel=1e-5)


def test_a_tone_shows_in_the_band_that_names_its_frequency():
    curves = random_curves([90])
    curves.readings[0] = np.sin(2 * np.pi * 0.15 * np.arange(90))
    values = dict(zip(NAMES, np.hstack(FEATURES(curves))[0], strict=True))
    bands = [name for name in NAMES if name.startswith("torque") and "mean of the spectrum" in name]
    low, _, high = max(bands, key=values.get).split()[1:4]
    assert float(low) - 0.01 <= 0.15 <= float(high) + 0.01


def test_gaps_are_bridged_and_a_missing_curve_or_channel_has_no_features():
    curves = random_curves([64, 64])
    curves.readings[:, :64] = np.arange(64)
    curves.readings[:, 64:] = np.arange(64)
    curves.readings[0, 70:90], curves.readings[1, 64:] = np.nan, np.nan
    whole, gappy, absent = np.hstack(FEATURES(curves.take(np.array([0, 1, ABSENT]))))
    is_angle = np.char.startswith(NAMES, "angle")
    np.testing.assert_allclose(gappy[~is_angle], whole[~is_angle], atol=1e-6)
    assert np.isnan(gappy[is_angle]).all() and np.isnan(absent).all()
