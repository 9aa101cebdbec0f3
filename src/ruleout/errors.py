"""The one error and the one warning that ruleout raises on purpose."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


class RuleoutWarning(UserWarning):
    """Input that can be used, but may not be what was meant."""
