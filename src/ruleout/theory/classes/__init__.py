"""Hypothesis classes, each with an exact learner."""
