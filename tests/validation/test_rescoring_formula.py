"""The formula that combines a predictor's score with the risk."""

import numpy as np
import pytest

from nogo.validation.targets import RISK_WEIGHT, rescore_predictions

SCORES, RISKS = np.meshgrid(np.linspace(0, 1, 1001), [0.001, 0.1, 0.9, 1, 1.1, 10, 1000])


@pytest.mark.parametrize("risk_weight", [0.01, RISK_WEIGHT, 0.99])
def test_scores_keep_their_order_and_range(risk_weight):
    rescored = rescore_predictions(SCORES, RISKS, risk_weight)
    assert (rescored[:, 0] == 0).all() and (rescored <= 1).all()
    assert (np.diff(rescored, axis=1) > 0).all()
    assert (np.diff(rescored[:, 1:-1], axis=0) > 0).all()
    assert (rescored[RISKS == 1] == SCORES[RISKS == 1]).all()


@pytest.mark.parametrize(
    ("score", "risk", "expected"),
    [(0.4, 0.25, 0.2), (1, 0.25, 0.5), (0.5, 9, 0.75), (1, 9, 1), (0.4, np.nan, np.nan)],
)
def test_the_default_factor_is_the_square_root_of_the_risk(score, risk, expected):
    rescored = rescore_predictions(np.array([score]), np.array([risk]), RISK_WEIGHT)
    assert rescored[0] == pytest.approx(expected, nan_ok=True)
