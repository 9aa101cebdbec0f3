"""From a table of cases to a validated risk model and a certified rule-out threshold."""
