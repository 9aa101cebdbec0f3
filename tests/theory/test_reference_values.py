"""The 62 values in reference-values.json, which were computed independently of this package."""

import json
from dataclasses import asdict
from fractions import Fraction
from pathlib import Path

import pytest

from ruleout import theory as t

CASES = json.loads(Path(__file__).with_name("reference-values.json").read_text(encoding="utf-8"))
CLASSES = {
    "threshold": t.Thresholds(),
    "interval": t.Intervals(),
    "rectangle": t.Rectangles(),
    "halfspace": t.Halfspaces(),
    "ball": t.Balls(),
    "stump": t.Stumps(),
}


def known(px, eta, table):
    return t.FiniteDistribution(px, eta), t.FiniteClass(table)


def widths(band, k):
    return {"ppv": band.ppv_half_width(k), "npv": band.npv_half_width(k)}


def curve(scores, y, k):
    result = t.rate_curve(y, scores)
    return {"ppv": result.ppv[k - 1], "npv": result.npv[k - 1]}


def selection(m, delta, emp_risks, d):
    choice = t.select_by_bound(m, emp_risks, d, delta=delta)
    return {"index": choice.index, "bound": choice.bound.value}


def sized(function, **fixed):
    """A sample size, whose one positional argument is a dimension or a number of parameters."""

    def call(eps, delta, N=None, d=None, p=None, **more):
        first = [value for value in (d, p) if value is not None]
        size = {} if N is None else {"class_size": N}
        return function(*first, epsilon=eps, delta=delta, **size, **more, **fixed)

    return call


def from_complexity(function):
    return lambda m, rad, delta: function(m, rad, delta=delta)


FORMULAS = {
    "decomposition": lambda chosen, **given: asdict(
        t.decompose_risk(*known(**given), given["table"][chosen])
    ),
    "erm_excess": lambda gap, tau: t.erm_excess(gap, tolerance=tau),
    "chernoff": lambda m, p, a: t.chernoff_binomial_tail(m, p, a),
    "hoeffding_lemma": lambda **given: t.hoeffding_log_mgf(given["t"], given["a"], given["b"]),
    "hoeffding_tail": lambda eps, widths, sides: t.hoeffding_tail(eps, widths, sides=sides),
    "mcdiarmid_tail": lambda eps, c, sides: t.mcdiarmid_tail(eps, c, sides=sides),
    "finite_gap": lambda m, N, delta: t.finite_class_gap(m, class_size=N, delta=delta),
    "finite_excess": lambda m, N, delta: t.finite_class_excess(m, class_size=N, delta=delta),
    "m_realizable_finite": sized(t.finite_class_sample_size, realizable=True),
    "m_uc_finite": sized(t.uniform_convergence_sample_size),
    "m_agnostic_finite": sized(t.finite_class_sample_size),
    "m_discretised": sized(t.discretised_sample_size),
    "m_discretised_printed": sized(t.discretised_sample_size_printed),
    "m_threshold": sized(t.threshold_sample_size),
    "rad_empirical": lambda cls, **given: t.empirical_rademacher(CLASSES[cls], **given),
    "rad_expected": lambda m, **given: t.expected_rademacher(*known(**given), m),
    "expected_gap": lambda m, **given: t.expected_gap(*known(**given), m),
    "massart": lambda m, r, N, **more: t.massart_bound(m, radius=r, class_size=N, **more),
    "rad_gap": from_complexity(t.rademacher_gap),
    "rad_emp_gap": from_complexity(t.empirical_rademacher_gap),
    "rad_excess_printed": from_complexity(t.rademacher_excess_printed),
    "rad_emp_excess_printed": from_complexity(t.empirical_rademacher_excess_printed),
    "sauer": lambda m, d: t.sauer_bound(m, d),
    "log_growth": lambda m, d: t.log_growth_bound(m, d),
    "vc_gap": lambda m, d, delta: t.vc_gap(m, vc_dim=d, delta=delta),
    "vc_excess_printed": lambda m, d, delta: t.vc_excess_printed(m, vc_dim=d, delta=delta),
    "shatter_gap": lambda m: t.shattered_set_gap(m),
    "m_agnostic_vc": sized(t.vc_sample_size),
    "m_realizable_vc": sized(t.vc_sample_size, realizable=True),
    "m_lower_realizable": sized(t.necessary_sample_size, realizable=True),
    "m_lower_agnostic": sized(t.necessary_sample_size),
    "patterns": lambda cls, X: t.shatter(CLASSES[cls], X).n_patterns,
    "vc_dim": lambda cls, p=1, table=None: (CLASSES.get(cls) or t.FiniteClass(table)).vc_dim(p),
    "erm": lambda cls, X, y: t.erm(CLASSES[cls], X, y).mistakes,
    "radon": lambda X: t.radon_partition(X).point.tolist(),
    "nfl": lambda n, learner: (
        (
            t.no_free_lunch(t.memoriser if "memorise" in learner else t.nearest_neighbour, n)
        ).expected_risk
    ),
    "srm": selection,
    "order_coefficient": lambda table, k: t.order_coefficient(table, k),
    "vc_subgraph": lambda table: t.vc_subgraph_dim(table),
    "pv_curve": curve,
    "pv_bias": lambda m, k: widths(t.bias_band(m), k),
    "pv_fixed": lambda m, k, delta: widths(t.fixed_scorer_band(m, delta=delta), k),
    "pv_fixed_dkw": lambda m, k, delta: widths(t.dkw_band(m, delta=delta), k),
    "pv_uniform": lambda m, k, delta, d: widths(t.uniform_band(m, delta=delta, vc_dim=d), k),
    "boost_vc": lambda T, d: t.boosted_vc_bound(T, d),
    "boost_log_growth": lambda m, T, p: t.boosted_log_growth(m, T, p),
}


def test_every_value_is_here():
    assert len(CASES) == 62
    assert {case["formula"] for case in CASES} == set(FORMULAS)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_value(case):
    result = FORMULAS[case["formula"]](**case["inputs"])
    value = getattr(result, "value", result)
    if isinstance(case["value"], int):
        assert isinstance(value, int)
        assert value == case["value"]
    else:
        assert value == pytest.approx(case["value"], rel=1e-9, abs=0)
    if "exact" in case:
        assert value == pytest.approx(float(Fraction(case["exact"])), rel=1e-13)
    if isinstance(result, t.Bound | t.SampleSize):
        assert "(" in result.citation
