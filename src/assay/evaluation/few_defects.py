"""Judging a model's flags where hardly any test part is outside the limits."""

import numpy as np
from scipy import stats

from assay.evaluation.checks import Check
from assay.evaluation.holdout import HoldoutResult
from assay.model.model import Model
from assay.statistics.bootstrap import Bootstrap
from assay.statistics.predictions import Predictions, binary_scores
from assay.tables.splitting.subsets import Subset
from assay.tasks.specified import CONFORMANCE, nearest_margin
from assay.text.wording import counted, figure

NAME = "Scores hold near the limits"
MIN_TEST_DEFECTS = 5
RISK = 0.01


def holds_near_the_limits(model: Model, test: Subset, holdout: HoldoutResult) -> Check:
    """No more defects may be missed than the scores foretell, and near misses must score high."""
    assert model.schema.limits and holdout.outside is not None
    risk, margins = holdout.outside, model.schema.limits.margin(test.table.y)
    missed, foretold = round(holdout.metrics["fn"]), risk[risk < model.threshold].sum()
    if stats.poisson.sf(missed - 1, foretold) < RISK:
        message = (
            f"It misses {counted(missed, 'test row')} outside the limits, where its scores "
            f"foretell {foretold:.2g}. Something that the columns do not show causes defects: "
            "look at those rows in holdout_predictions.csv."
        )
        return Check(NAME, False, message)

    is_near = (margins <= nearest_margin(margins)).astype(float)
    ranking = Predictions(binary_scores(risk), model.threshold)
    auc = Bootstrap(CONFORMANCE, is_near, test.units, ranking).estimates()["roc_auc"]
    message = (
        f"With {counted(int(np.sum(margins < 0)), 'test row')} outside the limits, the flags "
        "cannot be tested. The scores pick out the tenth nearest to them with a ROC AUC of "
        f"{figure(auc.value)}"
    )
    if auc.low <= 0.5:
        return Check(NAME, False, f"{message}, as chance could. Collect more rows.")
    return Check(NAME, True, f"{message}, which is more than chance.")
