"""Batches of fits on one table, each sent to the engine that suits it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, get_args

from ruleout.errors import InputError
from ruleout.models.fits import BestRound, Engine, Fit, Singles, Table
from ruleout.models.xgboost_engine import XGBoostEngine


class Scored(NamedTuple):
    """What a fit predicts for every row of the table, and how many rounds it took."""

    scores: Singles
    n_rounds: int


def check_engine(engine: Engine) -> None:
    if engine not in get_args(Engine):
        raise InputError(f"engine must be 'auto', 'lanes' or 'xgboost'; got {engine!r}.")


def uses_lanes(engine: Engine, table: Table, max_depth: int) -> bool:
    return False


def best_rounds(table: Table, fits: Sequence[Fit], engine: Engine) -> list[BestRound]:
    """Run each fit's inner cross-validation."""
    return XGBoostEngine(table).best_rounds(fits)


def score_fits(table: Table, fits: Sequence[Fit], engine: Engine) -> list[Scored]:
    """Grow each fit, choosing its rounds first if it has none."""
    chosen = iter(best_rounds(table, [fit for fit in fits if fit.n_rounds is None], engine))
    rounds = [fit.n_rounds or next(chosen).refit_rounds for fit in fits]
    refits = [replace(fit, n_rounds=n) for fit, n in zip(fits, rounds, strict=True)]
    return list(map(Scored, XGBoostEngine(table).scores(refits), rounds))
