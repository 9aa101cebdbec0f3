"""How well scores and rules perform. Functions of arrays; every estimate has an interval."""

from ruleout.metrics._curves import Curves, curves
from ruleout.metrics._decision import DecisionCurve, decision_curve
from ruleout.metrics._discrimination import AurocComparison, paired_delong
from ruleout.metrics._estimate import Estimate, Estimates, Proportion, proportion
from ruleout.metrics._rules import (
    NpvByPrevalence,
    RulePerformance,
    npv_at_prevalence,
    rule_performance,
)
from ruleout.metrics._sample_size import (
    DevelopmentSize,
    ValidationSize,
    development_size,
    validation_size,
)
from ruleout.metrics._shift import standardised_difference
from ruleout.metrics._summary import auroc, summarise

__all__ = [
    "AurocComparison",
    "Curves",
    "DecisionCurve",
    "DevelopmentSize",
    "Estimate",
    "Estimates",
    "NpvByPrevalence",
    "Proportion",
    "RulePerformance",
    "ValidationSize",
    "auroc",
    "curves",
    "decision_curve",
    "development_size",
    "npv_at_prevalence",
    "paired_delong",
    "proportion",
    "rule_performance",
    "standardised_difference",
    "summarise",
    "validation_size",
]
