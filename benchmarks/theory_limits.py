"""Run each exact algorithm in ruleout.theory at its size limit, and time it.

    python benchmarks/theory_limits.py                 every case: about ten minutes
    python benchmarks/theory_limits.py --budget 2      with limits set for 2 s, as a quick check
    python benchmarks/theory_limits.py --only halfspace

Each limit is read from the refusal of a larger input. Points are random doubles with all 17
digits and labels are coin flips, which is the slow case for every search.
"""

import argparse
import re
import sys
import time
from functools import partial

import numpy as np
from _common import hardware
from sklearn.tree import DecisionTreeClassifier

from ruleout import theory


def points(n, p):
    rng = np.random.default_rng(0)
    return rng.uniform(1, 2, (n, p)), rng.random(n) < 0.5


def erm(family, p, n):
    return partial(theory.erm, family, *points(n, p))


def witness(family, p, n):
    X, _ = points(n, p)
    return partial(theory.find_witness, family, X, X.sum(axis=1) > 1.5 * p)


def shatter(family, p, n):
    return partial(theory.shatter, family, points(n, p)[0])


def exact_rademacher(n):
    return partial(theory.empirical_rademacher, theory.Intervals(), *points(n, 1), exact=True)


def drawn_rademacher(family, n, p, draws):
    return partial(theory.empirical_rademacher, family, *points(n, p), draws=draws)


def expectation(function, n):
    return partial(function, theory.example_distribution(4), theory.Intervals(), n)


def table_dimension(n):
    return theory.FiniteClass(np.random.default_rng(0).random((1024, n)) < 0.5).vc_dim


def cases():
    """Each case's name, unit, a size past its limit, and a function from a size to a job."""
    halfspaces, balls, boxes = theory.Halfspaces(), theory.Balls(), theory.Rectangles()
    two, four = theory.BoostedStumps(2), theory.BoostedStumps(4)
    for job, family, dimensions, too_many in [
        (erm, theory.Thresholds(), [1], 2 * 10**7 + 1),
        (erm, theory.Intervals(), [1], 2 * 10**7 + 1),
        (erm, boxes, [2, 3, 4], 10**4),
        (erm, halfspaces, [2, 3, 5, 10], 10**4),
        (erm, balls, [2, 3], 10**4),
        (erm, two, [2, 8], 10**4),
        (erm, four, [2], 10**4),
        (witness, halfspaces, [2], 3 * 10**6),
        (witness, halfspaces, [20], 10**5),
        (shatter, theory.Stumps(), [8], 10**5),
        (shatter, boxes, [2, 3, 12], 10**4),
        (shatter, halfspaces, [2, 3, 10], 10**4),
        (shatter, balls, [2], 10**4),
        (shatter, two, [2], 10**4),
    ]:
        for p in dimensions:
            yield f"{job.__name__}, {family}, p = {p}", "points", too_many, partial(job, family, p)
    yield "erm, Stumps(), p = 10", "values", 51 * 10**6, lambda n: erm(theory.Stumps(), 10, n // 10)
    yield "empirical_rademacher, exact", "cases", 99, exact_rademacher
    for family, n, p in [(theory.Intervals(), 10**5, 1), (halfspaces, 100, 2)]:
        name = f"empirical_rademacher, {family}, {n:,} cases"
        yield name, "draws", 10**9, partial(drawn_rademacher, family, n, p)
    for function in (theory.expected_gap, theory.expected_rademacher):
        yield f"{function.__name__}, exact, 4 points", "cases", 99, partial(expectation, function)
    yield "FiniteClass.vc_dim, 1,024 random rows", "columns", 250, table_dimension
    yield (
        "radon_partition",
        "features",
        999,
        lambda p: partial(theory.radon_partition, points(p + 2, p)[0]),
    )
    for name, learner, exact in [
        ("nearest_neighbour, exact", theory.nearest_neighbour, True),
        ("nearest_neighbour, estimated", theory.nearest_neighbour, False),
        ("decision tree, estimated", DecisionTreeClassifier(), False),
    ]:
        run = partial(theory.no_free_lunch, learner, exact=exact)
        yield f"no_free_lunch, {name}", "cases", 10**6, partial(partial, run)


def seconds_of(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def at_the_limit(make, too_many):
    """The largest size accepted, and its time. A search by stages may refuse more than once."""
    size = too_many
    while True:
        try:
            seconds = seconds_of(make(size))
        except theory.LimitError as error:
            size = int(re.search(r"the limit is ([\d,]+\d|\d)", str(error))[1].replace(",", ""))
            continue
        if size == too_many:
            sys.exit("An input meant to be past its limit was accepted.")
        return size, seconds


def million_points():
    X, y = points(10**6, 1)
    peer = seconds_of(lambda: DecisionTreeClassifier(max_depth=1).fit(X, y))
    print("| ERM on 1,000,000 points | Seconds | Times scikit-learn's depth-1 tree |")
    print("|---|---:|---:|")
    for family in (theory.Thresholds(), theory.Intervals(), theory.Stumps()):
        seconds = seconds_of(partial(theory.erm, family, X, y))
        print(f"| {family} | {seconds:.2f} | {seconds / peer:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--budget", type=float, help="seconds to set the fitted limits for")
    parser.add_argument("--only", default="", help="a regular expression for the cases to run")
    options = parser.parse_args()
    for module in list(sys.modules.values()) if options.budget else []:
        if module.__name__.startswith("ruleout.theory") and hasattr(module, "BUDGET_SECONDS"):
            module.BUDGET_SECONDS = options.budget
    million_points()
    print("\n| Job | Limit | Seconds at the limit |\n|---|---:|---:|")
    for name, unit, too_many, make in cases():
        if re.search(options.only, name, re.IGNORECASE):
            limit, seconds = at_the_limit(make, too_many)
            print(f"| {name} | {limit:,} {unit} | {seconds:.1f} |", flush=True)
    print(f"\n{hardware()}")


if __name__ == "__main__":
    main()
