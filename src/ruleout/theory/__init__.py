"""Learning theory that runs: inequalities, bounds, hypothesis classes and experiments."""

from ruleout.theory.growth import (
    boosted_log_growth,
    boosted_vc_bound,
    log_growth_bound,
    sauer_bound,
    stump_vc_dim,
)
from ruleout.theory.predictive_values import (
    RateBand,
    RateCurve,
    bias_band,
    dkw_band,
    fixed_scorer_band,
    rate_curve,
    uniform_band,
)

__all__ = [
    "RateBand",
    "RateCurve",
    "bias_band",
    "boosted_log_growth",
    "boosted_vc_bound",
    "dkw_band",
    "fixed_scorer_band",
    "log_growth_bound",
    "rate_curve",
    "sauer_bound",
    "stump_vc_dim",
    "uniform_band",
]
