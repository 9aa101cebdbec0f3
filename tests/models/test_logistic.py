import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit

from ruleout.models.logistic import linear_form, logistic_regression

rng = np.random.default_rng(0)
X = rng.normal([50, 0, 3], [15, 1, 0.1], size=(4000, 3))
y = rng.random(4000) < expit(X @ [0.05, -1, 4] - 14.5)


def test_the_ridge_is_mild():
    form, exact = linear_form(logistic_regression().fit(X, y)), sm.Logit(y, sm.add_constant(X))
    assert_allclose([form.intercept, *form.weights], exact.fit(disp=0).params, rtol=0.01)


def test_the_linear_form_is_the_model_and_its_means_are_those_of_the_training_rows():
    training = np.c_[X, np.ones(4000), np.full(4000, np.nan)]
    training[(np.arange(4000) % 5 == 0) & y, 1] = np.nan
    model = logistic_regression().fit(training, y)
    form = linear_form(model)

    def terms(rows):
        return np.where(np.isnan(rows), form.missing, rows * form.weights)

    new = np.where(np.eye(5), np.nan, [40, 1, 3, 2, 7])
    for rows in (training, new):
        assert_allclose(form.intercept + terms(rows).sum(axis=1), model.decision_function(rows))
    assert_allclose(form.mean_contributions, terms(training).mean(axis=0), atol=1e-12)
    assert form.missing[1] > 2


@pytest.mark.filterwarnings("error")
def test_separable_data_stay_finite():
    risks = logistic_regression().fit(X[:50], X[:50, 1] > 0).predict_proba(X[:50])
    assert ((risks > 0) & (risks < 1)).all()


def test_one_row_of_a_rare_level_does_not_set_its_coefficient():
    # With a prior deviation of 2 and a residual of at most 1, the mode is below 2² × 1.
    rare = np.arange(4000) == np.argmin(np.where(y, X @ [0.05, -1, 4], np.inf))
    assert 0 < linear_form(logistic_regression().fit(np.c_[X, rare], y)).weights[-1] < 4
