from itertools import product

import numpy as np
import pytest

from ruleout import theory as t
from ruleout.errors import InputError

TRUTH = t.FiniteDistribution([0.2, 0.3, 0.5], [0.9, 0.2, 0.6])


def test_the_bayes_predictor_beats_every_labelling():
    risks = {labels: TRUTH.risk(labels) for labels in product((0, 1), repeat=3)}
    assert tuple(TRUTH.bayes_predictor()) == min(risks, key=risks.get) == (1, 0, 1)
    assert TRUTH.bayes_risk() == pytest.approx(min(risks.values()))
    assert t.FiniteDistribution([1], [0.5]).bayes_predictor().tolist() == [1]


def test_other_losses_move_the_bayes_predictor():
    miss_costs_nine, may_abstain = [[0, 9], [1, 0]], [[0, 1], [1, 0], [0.25, 0.25]]
    assert TRUTH.bayes_predictor(miss_costs_nine).tolist() == [1, 1, 1]
    assert TRUTH.bayes_predictor(may_abstain).tolist() == [1, 0, 2]
    assert TRUTH.bayes_risk(may_abstain) == pytest.approx(0.2 * 0.1 + 0.3 * 0.2 + 0.5 * 0.25)


def test_gap_and_representativeness_by_hand():
    # The four thresholds have risks 0.54, 0.44, 0.62, 0.46 and errors 1/2, 0, 0, 1/2.
    unsorted = t.FiniteDistribution([0.5, 0.2, 0.3], [0.6, 0.9, 0.2], points=[30, 10, 20])
    sample = t.Thresholds(), [10, 30], [0, 1]
    assert t.uniform_gap(unsorted, *sample) == pytest.approx(0.62)
    assert t.is_representative(unsorted, *sample, epsilon=0.62)
    assert not t.is_representative(unsorted, *sample, epsilon=0.61)
    gap = unsorted.generalisation_gap(lambda X: X[:, 0] > 0, *sample[1:])
    assert gap == pytest.approx(0.46 - 0.5)


def test_the_decomposition_adds_up_for_a_fitted_hypothesis():
    truth = t.example_distribution(30)
    fit = t.erm(t.Intervals(), *truth.sample(25, random_state=1))
    parts = t.decompose_risk(truth, t.Intervals(), fit.hypothesis)
    assert parts.risk == pytest.approx(parts.bayes_risk + parts.approximation + parts.estimation)
    assert min(parts.approximation, parts.estimation) > 0


def test_samples_follow_the_distribution():
    X, y = TRUTH.sample(100_000)
    counts = np.bincount(X[:, 0].astype(int) + 3 * y) / 100_000
    assert counts == pytest.approx([0.02, 0.24, 0.2, 0.18, 0.06, 0.3], abs=0.005)


@pytest.mark.parametrize("expectation", [t.expected_gap, t.expected_rademacher])
def test_simulation_agrees_with_enumeration(expectation):
    exact = expectation(TRUTH, t.Intervals(), 6)
    simulated = expectation(TRUTH, t.Intervals(), 6, draws=50_000, delta=0.001)
    assert exact.exact
    assert abs(simulated.value - exact.value) < simulated.margin < 0.01


@pytest.mark.parametrize("n", [1, 2, 5])
def test_the_gap_on_a_shattered_set(n):
    uniform = t.FiniteDistribution(np.full(n, 1 / n), np.arange(n) % 2)
    everything = t.FiniteClass(list(product((0, 1), repeat=n)))
    expected = t.expected_gap(uniform, everything, n).value
    assert t.shattered_set_gap(n).value == pytest.approx(expected)


def test_the_comparison_orders_truth_below_every_bound():
    result = t.compare_bounds(t.example_distribution(16), t.Intervals(), sizes=[20, 2000])
    for values in result.bounds.values():
        assert (result.mean_gap < result.gap_quantile).all()
        assert (result.gap_quantile < values).all()
        assert values[1] < 0.3


def test_the_trade_off_equals_an_exact_sum():
    # One case, two points. With one bin, ERM copies the label: 1 with probability 0.6.
    result = t.simulate_trade_off(t.FiniteDistribution([0.5, 0.5], [0.3, 0.9]), 1, draws=100_000)
    assert result.bins.tolist() == [1, 2]
    assert result.approximation == pytest.approx([0.2, 0])
    assert result.estimation == pytest.approx([0.4 * 0.2, 0.15 * 0.2 + 0.55 * 0.4], abs=0.003)


def test_structural_risk_minimisation_takes_the_richer_class_only_when_it_can_pay():
    x = (np.arange(100) + 0.5) / 100
    truth = t.FiniteDistribution(np.full(100, 0.01), np.where((x > 0.4) & (x < 0.9), 0.9, 0.1), x)
    classes = [t.Thresholds(), t.Intervals()]
    for n, index in [(100, 0), (20_000, 1)]:
        choice = t.structural_risk_minimisation(classes, *truth.sample(n), delta=0.05)
        assert choice.index == index
        assert truth.risk(choice.hypothesis) <= choice.bound.value
    assert not choice.bound.vacuous


def test_selection_pays_for_the_choice():
    # 300 useless hypotheses, each a class of its own: the luckiest looks good by chance.
    def gap(n, delta):
        return t.finite_class_gap(n, class_size=1, delta=delta)

    errors = np.random.default_rng(0).binomial(100, 0.5, (60, 300)) / 100
    paid = [t.select_by_bound(100, row, [gap] * 300, delta=0.1).bound.value for row in errors]
    assert np.mean(np.less(paid, 0.5)) <= 0.1
    assert np.mean(errors.min(axis=1) + gap(100, 0.1).value < 0.5) > 0.5


def test_selection_weights_and_ties():
    assert t.select_by_bound(99, [0.2, 0.2], [3, 3], delta=0.1).index == 0
    assert t.select_by_bound(99, [0.2, 0.2], [3, 3], delta=0.1, weights=[0.1, 0.8]).index == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: t.FiniteDistribution([0.5, 0.6], [0, 1]), "sums to 1.1"),
        (lambda: t.FiniteDistribution([0.5, 0.5], [0, 2]), "probabilities"),
        (lambda: t.FiniteDistribution([0.5, 0.5], [0, 1], [3, 3]), "distinct"),
        (lambda: t.uniform_gap(TRUTH, t.Thresholds(), [7], [1]), "does not have"),
        (lambda: t.decompose_risk(TRUTH, t.Thresholds(), [1, 0, 1]), "not in it"),
        (lambda: t.expected_gap(TRUTH, t.Thresholds(), 500), "Give draws"),
        (lambda: t.expected_rademacher(TRUTH, t.Thresholds(), 10**9), "Give draws"),
        (lambda: t.expected_gap(TRUTH, t.Thresholds(), 5, draws=10**10), "the limit is"),
        (lambda: t.select_by_bound(9, [0, 0], [1, 2], delta=0.1, weights=[0.6, 0.6]), "at most 1"),
        (lambda: t.select_by_bound(9, [0, 0], [1], delta=0.1), "Each class needs"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()
