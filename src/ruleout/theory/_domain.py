"""Refusals: arguments outside a formula's domain, and inputs past an algorithm's limit."""

import math
from numbers import Integral

from ruleout.errors import InputError

# Whole numbers meet floating point in every formula; far above this they overflow it.
MAX_COUNT = 10**100


class LimitError(InputError):
    """The input is valid, but too large to answer exactly in about a minute."""


def show(number: float) -> str:
    """A number for a message, however large."""
    if isinstance(number, Integral):
        if abs(number) < 10**15:
            return f"{number:,}"
        return f"about {'-' if number < 0 else ''}10^{math.log10(abs(number)):.0f}"
    return f"{number:g}"


def check_count(name: str, value: int, least: int = 1, most: float = MAX_COUNT) -> int:
    """Return ``value`` if it is a whole number from ``least`` to ``most``."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not whole:
        raise InputError(f"{name} must be a whole number; got {value!r}.")
    if value < least:
        raise InputError(f"{name} must be at least {show(least)}; got {show(value)}.")
    if value > most:
        raise InputError(f"{name} must be at most {show(most)}; got {show(value)}.")
    return int(value)


def check_real(name: str, value: float, least: float = 0, most: float = MAX_COUNT) -> float:
    """Return ``value`` if it is a number from ``least`` to ``most``."""
    if not least <= value <= most:
        allowed = f"between {show(least)} and {show(most)}"
        if most == MAX_COUNT and not value > most:
            allowed = f"at least {show(least)}"
        raise InputError(f"{name} must be {allowed}; got {show(value)}.")
    return float(value)


def check_limit(what: str, size: float, limit: float, remedy: str = "Use fewer points.") -> None:
    """Refuse a job of ``size`` units before any of it is done."""
    if size > limit:
        raise LimitError(f"{what}: the limit is {show(limit)}, and this is {show(size)}. {remedy}")
