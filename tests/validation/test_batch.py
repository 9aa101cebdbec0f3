import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ruleout.errors import InputError
from ruleout.models.boosted import BoostedTrees
from ruleout.validation import fit_many


@pytest.mark.parametrize("engine", ["lanes", "xgboost"])
def test_counts_equal_repeated_rows(cases, engine):
    X, y = cases
    counts = np.random.default_rng(0).poisson(1, (10, 300))
    model = BoostedTrees(1, 0.2, 1.0, 1.0, n_rounds=15, engine=engine)
    result = fit_many(model, X, y, counts)
    assert set(result.n_rounds) == {15}
    for count, scores in zip(counts, result.scores, strict=True):
        expected = model.fit(X.repeat(count, axis=0), y.repeat(count)).predict_proba(X)[:, 1]
        assert_allclose(scores, expected, atol=1e-5)


def test_each_fit_chooses_rounds_on_its_own_rows(cases):
    X, y = cases
    halves = np.array([np.arange(300) < 150, np.arange(300) >= 150])
    before = fit_many(BoostedTrees(), X, y, halves)
    after = fit_many(BoostedTrees(), X, np.where(halves[1], np.arange(300) % 2, y), halves)
    assert_array_equal(before.scores[0], after.scores[0])
    assert after.n_rounds[1] < before.n_rounds[1] / 2


def test_unusable_weights_are_refused(cases):
    X, y = cases
    with pytest.raises(InputError, match="fit 1 hold only one class"):
        fit_many(BoostedTrees(), X, y, [np.ones(300), y])
    with pytest.raises(InputError, match="must have shape"):
        fit_many(BoostedTrees(), X, y, np.ones(300))
