import numpy as np
import pytest
from scipy.stats import binom, binomtest

from ruleout.errors import InputError
from ruleout.metrics import npv_at_prevalence, proportion, rule_performance


def performance(spared, missed, needless, found):
    counts = [spared, missed, needless, found]
    return rule_performance(np.repeat([0, 1, 0, 1], counts), np.repeat([1, 1, 0, 0], counts))


def test_none_missed_of_twenty_is_not_zero_to_zero():
    assert proportion(0, 20, 0.90).upper == pytest.approx(0.139, abs=5e-4)
    assert proportion(0, 20).upper == pytest.approx(1 - 0.025 ** (1 / 20))


@pytest.mark.parametrize(("count", "total"), [(3, 2), (-1, 2), (0.5, 2), (np.nan, 2)])
def test_impossible_counts_are_refused(count, total):
    with pytest.raises(InputError, match="whole number"):
        proportion(count, total)


def test_rates_carry_their_counts_and_exact_intervals():
    found = performance(40, 2, 25, 33)
    assert (found.n, found.events, found.ruled_out, found.missed) == (100, 35, 42, 2)
    counts = {"share_ruled_out": (42, 100), "npv": (40, 42), "ppv": (33, 58)}
    counts |= {"sensitivity": (33, 35), "specificity": (40, 65)}
    for name, (count, total) in counts.items():
        rate = getattr(found, name)
        assert (rate.count, rate.total, rate.estimate) == (count, total, count / total)
        exact = binomtest(count, total).proportion_ci()
        assert (rate.lower, rate.upper) == pytest.approx(tuple(exact))


def test_nobody_ruled_out_or_nobody_at_all():
    found = performance(0, 0, 5, 5)
    assert (found.npv.estimate, found.sensitivity.estimate) == (None, 1)
    assert found.npv.note
    assert rule_performance([], []).share_ruled_out.estimate is None


@pytest.mark.parametrize("flags", [[True], [0.2, 0.7], ["yes", "no"], [True, None]])
def test_a_rule_is_one_flag_for_each_case(flags):
    with pytest.raises(InputError, match="ruled_out"):
        rule_performance([0, 1], flags)


def test_npv_at_the_observed_prevalence_is_the_observed_npv():
    assert npv_at_prevalence(performance(40, 2, 25, 33), 0.35).npv.estimate == pytest.approx(
        [40 / 42]
    )


@pytest.mark.parametrize("counts", [(0, 0, 5, 5), (5, 0, 5, 0), (0, 5, 0, 5)])
def test_npv_by_prevalence_needs_both_classes_and_a_case_ruled_out(counts):
    found = npv_at_prevalence(performance(*counts))
    assert set(found.npv.estimate + found.npv.lower) == {None}
    assert found.note


def test_npv_limits_hold_over_every_possible_table():
    rates = np.linspace(0.01, 0.99, 50)
    specificity, miss_rate = np.meshgrid(rates, rates)
    truth = 0.8 * specificity / (0.8 * specificity + 0.2 * miss_rate)
    too_high, too_low = np.zeros((2, *truth.shape))
    for spared, missed in list(np.ndindex(16, 13))[1:]:
        npv = npv_at_prevalence(performance(spared, missed, 15 - spared, 12 - missed), 0.2).npv
        chance = binom.pmf(spared, 15, rates) * binom.pmf(missed, 12, rates)[:, None]
        too_high += chance * (npv.lower[0] > truth)
        too_low += chance * (npv.upper[0] < truth)
    assert 0 < max(too_high.max(), too_low.max()) <= 0.025
