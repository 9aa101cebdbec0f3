"""The lane kernel for one fit, in plain double-precision NumPy: no bins, cells or odds."""

import numpy as np


def scramble(word):
    word %= 2**32
    word = (word ^ word >> 16) * 0x85EBCA6B % 2**32
    word = (word ^ word >> 13) * 0xC2B2AE35 % 2**32
    return word ^ word >> 16


def draw_samples(fit, round_number, n_rows, n_columns):
    stream = scramble(scramble(fit.seed) + round_number * 0x9E3779B9)
    keys = np.random.default_rng(0).integers(2**32, size=n_rows, dtype=np.uint32) | 1
    rows = keys * np.uint32(scramble(stream) | 1) <= int(fit.subsample * (2**32 - 1))
    wanted, columns = max(1, int(fit.colsample_bytree * n_columns)), []
    for column in range(n_columns):
        uniform = (scramble(stream + column + 1) >> 9) / 2**23
        if uniform * (n_columns - column) < wanted - len(columns):
            columns.append(column)
    return rows, columns


def candidate_splits(values, training):
    """Yield who goes left, in the order in which XGBoost tries its cuts."""
    missing = np.isnan(values)
    seen = np.unique(values[training & ~missing])
    if seen.size:
        for cut in [*seen[1:], seen[-1] + abs(seen[-1]) + 1e-5]:
            yield values < cut
        for cut in seen[::-1] if (missing & training).any() else []:
            yield (values < cut) | missing


def grow(splits, g, h, inside, depth):
    def merit(rows):
        return (g @ rows) ** 2 / (h @ rows + 1)

    best_gain, best = 1e-6, None
    for left in splits if depth else []:
        children = inside & left, inside & ~left
        gain = sum(map(merit, children)) - merit(inside)
        if min(h @ rows for rows in children) >= 1 and gain > best_gain + 1e-9:
            best_gain, best = gain, children
    if best:
        return sum(grow(splits, g, h, rows, depth - 1) for rows in best)
    return inside * (-(g @ inside) / (h @ inside + 1) if h @ inside >= 1 else 0)


def boost(X, y, fit, held_out):
    """Return every row's risk, and the summed held-out log-loss after each round."""
    splits = [list(candidate_splits(values, fit.weights > 0)) for values in X.T]
    base = np.average(y, weights=fit.weights)
    margins, losses = np.full(y.size, np.log(base / (1 - base))), []
    for round_number in range(fit.n_rounds):
        rows, columns = draw_samples(fit, round_number, *X.shape)
        risk, weights = 1 / (1 + np.exp(-margins)), fit.weights * rows
        g, h = (risk - y) * weights, risk * (1 - risk) * weights
        allowed = [left for column in columns for left in splits[column]]
        margins += fit.learning_rate * grow(allowed, g, h, np.ones(y.size, bool), fit.max_depth)
        losses.append(held_out @ np.logaddexp(0, np.where(y, -margins, margins)))
    return 1 / (1 + np.exp(-margins)), np.array(losses)


def closest_call(X, y, fit, risks):
    """Return the least relative lead of a best split over the next, in the tree grown on risks."""
    training = fit.weights > 0
    splits = [left for values in X.T for left in candidate_splits(values, training)]
    g, h = (risks - y) * fit.weights, risks * (1 - risks) * fit.weights
    nodes, leads = [training], []
    for _ in range(fit.max_depth):
        parents, nodes = nodes, []
        for inside in parents:
            options = {}
            for children in ((inside & left, inside & ~left) for left in splits):
                if min(h @ rows for rows in children) >= 1:
                    merit = sum((g @ rows) ** 2 / (h @ rows + 1) for rows in children)
                    options[frozenset(rows.tobytes() for rows in children)] = merit, children
            ranked = sorted(options.values(), key=lambda option: -option[0])
            if len(ranked) > 1:
                leads.append(1 - ranked[1][0] / ranked[0][0])
                nodes += ranked[0][1]
    return min(leads)
