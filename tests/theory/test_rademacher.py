from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

from ruleout import theory as t
from ruleout.errors import InputError


@settings(max_examples=40)
@given(st.integers(1, 9), st.integers(1, 12), st.booleans(), st.integers(0, 10**6))
def test_the_exact_value_equals_the_definition(n, rows, absolute, seed):
    rng = np.random.default_rng(seed)
    table, x, y = rng.random((rows, 6)) < 0.5, rng.integers(6, size=n), rng.random(n) < 0.5
    sums = np.array(list(product((-1, 1), repeat=n))) @ (table[:, x] != y).T
    expected = (np.abs(sums) if absolute else sums).max(axis=1).mean() / n
    result = t.empirical_rademacher(t.FiniteClass(table), x, y, absolute=absolute)
    assert result.value == pytest.approx(expected, abs=1e-15)
    assert (result.exact, result.upper) == (True, result.value)


@pytest.mark.parametrize("absolute", [True, False])
@pytest.mark.parametrize("family", [t.Rectangles(), t.Stumps(), t.Halfspaces()], ids=str)
def test_the_estimate_is_within_its_margin_of_the_exact_value(family, absolute):
    rng = np.random.default_rng(0)
    X, y = rng.integers(4, size=(14, 2)), rng.random(14) < 0.5
    exact = t.empirical_rademacher(family, X, y, absolute=absolute)
    estimate = t.empirical_rademacher(family, X, y, absolute=absolute, draws=2000, delta=0.001)
    assert estimate.margin == pytest.approx(np.sqrt(2 * np.log(1000) / (14 * 2000)))
    assert abs(estimate.value - exact.value) < estimate.margin
    assert not estimate.exact


def test_the_upper_limit_covers_where_the_bare_estimate_does_not():
    x, y = range(10), [0, 1] * 5
    exact = t.empirical_rademacher(t.Intervals(), x, y).value
    estimates = [
        t.empirical_rademacher(t.Intervals(), x, y, draws=3, delta=0.1, random_state=seed)
        for seed in range(200)
    ]
    assert sum(estimate.upper < exact for estimate in estimates) <= 20
    assert sum(estimate.value < exact for estimate in estimates) > 60


def test_searching_and_scanning_patterns_give_the_same_draws():
    class Opaque:
        maximise, vc_dim = t.Intervals().maximise, t.Intervals().vc_dim

    rng = np.random.default_rng(0)
    x, y = rng.integers(25, size=60), rng.random(60) < 0.3
    scanned, searched = (
        t.empirical_rademacher(f, x, y, draws=50) for f in (t.Intervals(), Opaque())
    )
    assert scanned == searched


def test_a_large_sample_is_estimated_and_says_so():
    # One hypothesis that is always wrong: the complexity is E|Σσ| / n.
    n, heads = 400, np.arange(401)
    truth = binom.pmf(heads, n, 0.5) @ np.abs(2 * heads - n) / n
    result = t.empirical_rademacher(t.FiniteClass([[0]]), np.zeros(n), np.ones(n))
    assert (result.exact, result.draws) == (False, 1000)
    assert abs(result.value - truth) < result.margin


def test_a_simulated_complexity_pays_with_its_margin_and_its_delta():
    estimate = t.empirical_rademacher(t.Thresholds(), range(50), [0, 1] * 25, draws=99, delta=0.02)
    paid = t.empirical_rademacher_gap(50, estimate, delta=0.05).value
    assert paid == pytest.approx(2 * estimate.upper + 3 * np.sqrt(np.log(2 / 0.03) / 100))
    with pytest.raises(InputError, match="leaves nothing"):
        t.empirical_rademacher_gap(50, estimate, delta=0.02)


def test_the_bounds_refuse_the_wrong_kind_of_complexity():
    sample = t.Thresholds(), [1, 2, 3], [0, 1, 0]
    signed, plain = t.empirical_rademacher(*sample, absolute=False), t.empirical_rademacher(*sample)
    for bound, n, complexity, message in [
        (t.empirical_rademacher_gap, 3, signed, "signed"),
        (t.empirical_rademacher_excess_printed, 3, signed, "signed"),
        (t.rademacher_gap, 3, plain, "of one sample"),
        (t.empirical_rademacher_gap, 300, plain, "for 3 cases"),
    ]:
        with pytest.raises(InputError, match=message):
            bound(n, complexity, delta=0.05)


def test_limits():
    sample = t.Intervals(), range(40), [0, 1] * 20
    with pytest.raises(t.LimitError, match="the limit is 26"):
        t.empirical_rademacher(*sample, exact=True)
    with pytest.raises(t.LimitError, match="Draws"):
        t.empirical_rademacher(*sample, draws=10**9)
