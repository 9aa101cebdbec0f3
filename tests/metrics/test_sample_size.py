import json

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import norm

from ruleout.errors import InputError
from ruleout.metrics import development_size, validation_size


def test_sizes_equal_the_r_packages(real_data):
    expected = json.loads((real_data / "reference/samplesize_expected.json").read_text())
    for case in expected["pmsampsize"]["cases"]:
        n = development_size(
            case["parameters"], case["prevalence"], cox_snell_r2=case["csrsquared"]
        )
        assert [n.n_for_shrinkage, n.n_for_optimism, n.n_for_overall_risk, n.n] == case["n"]
    n = validation_size(0.018, 0.8, observed_expected_width=1)
    for case in expected["pmvalsampsize"]["cases"]:
        assert [n.n_for_observed_expected, n.n_for_auroc] == case["n"][::2]


def test_development_size_by_hand():
    # 10 / (0.1 ln(9/7)) = 397.9; with S = 0.2 / 0.2375, 233.6; 1.96² / 4 / 0.05² = 384.2.
    n = development_size(10, 0.5, cox_snell_r2=0.2)
    assert (n.n_for_shrinkage, n.n_for_optimism, n.n_for_overall_risk) == (398, 234, 385)
    assert (n.n, n.events) == (398, 199)


def test_quadrature_agrees_with_a_simulated_binormal_cohort():
    rng, n, gap = np.random.default_rng(0), 200_000, 2**0.5 * norm.ppf(0.8)
    y = rng.random(n) < 0.2
    fit = sm.Logit(y, sm.add_constant(rng.normal(gap * y))).fit(disp=0)
    r2 = development_size(5, 0.2, auroc=0.8).cox_snell_r2
    assert r2 == pytest.approx(1 - np.exp(-fit.llr / n), rel=0.02)
    rows = n * (fit.bse[1] / fit.params[1] * 2 * 1.96 / 0.2) ** 2
    assert validation_size(0.2, 0.8).n_for_calibration_slope == pytest.approx(rows, rel=0.02)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give either"),
        ({"auroc": 0.8, "cox_snell_r2": 0.2}, "Give either"),
        ({"auroc": 0.5}, "between 0.5 and 1"),
        ({"cox_snell_r2": 0.8}, "between 0 and 0.750"),
        ({"cox_snell_r2": 0.6, "shrinkage": 0.5}, "shrinkage must exceed"),
    ],
)
def test_impossible_anticipations_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        development_size(10, 0.5, **options)
