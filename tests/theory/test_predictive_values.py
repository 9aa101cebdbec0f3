from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from ruleout import theory as t
from ruleout.errors import InputError


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=2, max_size=5))
def test_the_curve_is_the_mean_over_every_way_to_break_ties(cases):
    scores, y = map(np.array, zip(*cases, strict=True))
    orders = [o for o in permutations(range(len(y))) if (np.diff(scores[[*o]]) <= 0).all()]
    ranked, curve = y[np.array(orders)], t.rate_curve(y, scores)
    assert curve.ppv == pytest.approx([ranked[:, :k].mean() for k in curve.k])
    assert curve.npv == pytest.approx([1 - ranked[:, k:].mean() for k in curve.k])
    plain = ~curve.tied
    assert ((scores > curve.threshold[plain, None]).sum(axis=1) == curve.k[plain]).all()


def population_curves(mass, eta, rate):
    """Points come in falling order of score; the cut point is taken in part."""
    taken = np.clip(rate[:, None] - (np.cumsum(mass) - mass), 0, mass)
    return taken @ eta / rate, (mass - taken) @ (1 - eta) / (1 - rate)


def misses(band, curve, ppv, npv):
    (ppv_low, ppv_high), (npv_low, npv_high) = band.ppv_limits(curve), band.npv_limits(curve)
    return ((ppv < ppv_low) | (ppv > ppv_high) | (npv < npv_low) | (npv > npv_high)).any()


@settings(max_examples=8)
@given(st.sampled_from([1, 3, 50]), st.sampled_from([60, 400]), st.integers(0, 10**6))
def test_fixed_scorer_bands_hold_at_all_rates_at_once_and_a_narrower_one_fails(levels, n, seed):
    rng = np.random.default_rng(seed)
    truth = t.FiniteDistribution(rng.dirichlet(np.ones(levels)), rng.uniform(0.2, 0.8, levels))
    targets = population_curves(truth.mass, truth.eta, np.arange(1, n) / n)
    samples = (truth.sample(n, rng) for _ in range(200))
    curves = [t.rate_curve(y, -X[:, 0]) for X, y in samples]
    dkw, published = t.dkw_band(n, delta=0.1), t.fixed_scorer_band(n, delta=0.1)

    def p_value(band):
        missed = sum(misses(band, curve, *targets) for curve in curves)
        return binomtest(int(missed), 200, 0.1, "greater").pvalue

    assert dkw.scale < published.scale
    assert min(p_value(dkw), p_value(published)) > 0.001
    assert p_value(t.RateBand(n, dkw.scale / 4, 0.1, "too narrow")) < 0.001
    bias = np.mean([curve.ppv for curve in curves], axis=0) - targets[0]
    assert (np.abs(bias) <= t.bias_band(n).ppv_half_width(curves[0].k)).all()


def test_a_fitted_scorer_needs_the_uniform_band():
    # Labels are coin flips; the scorer memorises the majority at each of 100 points.
    rng, n, size = np.random.default_rng(0), 5000, 100
    uniform = t.uniform_band(n, delta=0.05, log_growth=size * np.log(2))
    for _ in range(20):
        x, y = rng.integers(size, size=n), rng.random(n) < 0.5
        curve = t.rate_curve(y, (np.bincount(x, y) / np.bincount(x))[x])
        assert not misses(uniform, curve, 0.5, 0.5)
    assert uniform.ppv_half_width(n // 2) < 0.52
    assert misses(t.dkw_band(n, delta=0.05), curve, 0.5, 0.5)


def test_ten_boosted_stumps_make_the_uniform_band_vacuous_on_1929_cases():
    def band(rounds):
        return t.uniform_band(1929, delta=0.05, log_growth=t.boosted_log_growth(1929, rounds, 8))

    assert band(10).ppv_vacuous(964)
    assert not band(2).ppv_vacuous(964)


def test_erratum_the_subgraph_dimension_does_not_bound_the_order_coefficient():
    subsets = combinations(range(6), 3)
    scores = [[2 * i + (x in chosen) for x in range(6)] for i, chosen in enumerate(subsets)]
    assert t.vc_subgraph_dim(scores) == 1
    assert t.order_coefficient(scores, 3) == 20 > 6 * np.e
    assert t.sauer_bound(6, t.threshold_class(scores).vc_dim()) >= 20


@settings(max_examples=30)
@given(st.integers(1, 14), st.integers(0, 10**6))
def test_scorer_dimensions_equal_brute_force(rows, seed):
    scores = np.random.default_rng(seed).integers(3, size=(rows, 3))
    shattered = [
        size
        for size in range(4)
        for columns in combinations(range(3), size)
        for cuts in product((0, 1), repeat=size)
        if len({*map(tuple, (scores[:, columns] > cuts).tolist())}) == 2**size
    ]
    assert t.vc_subgraph_dim(scores) == max(shattered)
    thresholded = {tuple(row > cut) for row in scores for cut in (-1, 0, 1, 2)}
    assert set(map(tuple, t.threshold_class(scores).table)) == thresholded
    tops = {frozenset(sorted(range(3), key=lambda i: -row[i])[:2]) for row in scores}
    assert t.order_coefficient(scores, 2) == len(tops)


@pytest.mark.parametrize("k", [0, 10, 2.5, [3, 11]])
def test_k_outside_the_sample_is_refused(k):
    with pytest.raises(InputError, match="from 1 to 9"):
        t.dkw_band(10, delta=0.05).npv_half_width(k)
