"""What a study spends on its model: nested cross-validation, one more search and the final fit."""

import argparse
import resource
import time

import joblib
import numpy as np
import pandas as pd
from _common import PREDICTORS, cohort_path, hardware
from sklearn.metrics import roc_auc_score

from ruleout.models.boosted import BoostedTrees
from ruleout.validation import default_budget, nested_cross_validate, tune


def simulate(n_rows, n_columns):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n_rows, n_columns), np.float32)
    margin = X[:, :8] @ np.linspace(1, 0.2, 8) + X[:, 1] * X[:, 2] - 1
    return X, margin > rng.logistic(size=n_rows)


def report(name, X, y, engine):
    settings = dict(default_budget(*X.shape), engine=engine, n_jobs=2)
    # Threads throughout, so that this process's clock and peak memory cover all the work.
    with joblib.parallel_config(backend="threading" if engine == "auto" else "sequential"):
        wall, cpu = time.perf_counter(), time.process_time()
        nested = nested_cross_validate(X, y, **settings)
        BoostedTrees(**tune(X, y, **settings).best, engine=engine).fit(X, y)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    auroc = np.mean([roc_auc_score(y, scores) for scores in nested.scores])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    cores = 2 if engine == "auto" else 1
    print(
        f"| {name} | {X.shape[0]:,} × {X.shape[1]} | {engine} | {cpu:.1f} | {wall:.1f} ({cores}) "
        f"| {peak:.0f} | {auroc:.4f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="simulated tables, not the cohort")
    large = parser.parse_args().large
    BoostedTrees(engine="lanes").fit(*simulate(100, 8))
    print(f"{hardware()}\n")
    print(
        "| Table | Shape | Engine | CPU seconds | Wall seconds (cores) | Peak MB so far | AUROC |"
    )
    print("|---|---|---|---|---|---|---|")
    if large:
        for n_rows in (2_000, 10_000, 100_000):
            report("Simulated", *simulate(n_rows, 30), "auto")
    else:
        cohort = pd.read_csv(cohort_path()).query("study == 'retrospective'")
        X = pd.get_dummies(cohort[PREDICTORS]).to_numpy(np.float32)
        for engine in ("auto", "xgboost"):
            report("Retrospective cohort", X, cohort["result"].to_numpy(), engine)


if __name__ == "__main__":
    main()
