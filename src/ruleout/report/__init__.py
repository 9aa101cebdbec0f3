"""Figures and pages. They draw saved results and compute no statistics."""
