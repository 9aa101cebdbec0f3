"""A simulated clinic, so that the tests of whole studies need no real data."""

import numpy as np
import pandas as pd
from scipy.special import expit

FEATURES = ["age", "size", "pain", "shape"]
COLUMNS = {
    "age": {"minimum": 18, "maximum": 100, "unit": "years"},
    "size": {"minimum": 0, "maximum": 40, "unit": "mm"},
    "pain": {"levels": [0, 1]},
    "shape": {"kind": "category", "levels": ["oval", "round", "irregular"]},
}
QUICK = {"trials": 2, "folds": 2, "repeats": 1, "learning_rate": 0.3}
SETTINGS = {
    "outcome": "diagnosis",
    "event": "malignant",
    "features": FEATURES,
    "min_npv": 0.9,
    "search": QUICK,
}
OPTIONS = ["--outcome", "diagnosis", "--event", "malignant", "--features", ",".join(FEATURES)]


def clinic(n=1200, seed=0, shift=0.0):
    """``shift`` moves every case's log-odds."""
    rng = np.random.default_rng(seed)
    age, size = rng.integers(20, 90, n), rng.uniform(2, 35, n).round(1)
    pain, shape = rng.integers(0, 2, n), rng.choice(["oval", "round", "irregular"], n)
    log_odds = (age - 55) / 12 + (size - 18) / 8 + pain + 4 * (shape == "irregular") - 3 + shift
    grade = np.digitize(log_odds + rng.normal(0, 1.5, n), [-4, -2, 0, 2])
    return pd.DataFrame(
        {
            "record": [f"MRN-{seed}-{number:05}" for number in range(n)],
            "age": age,
            "size": np.where(rng.random(n) < 0.03, np.nan, size),
            "pain": pain,
            "shape": shape,
            "grade": np.array(["2", "3", "4a", "4b", "5"])[grade],
            "site": rng.choice(["north", "south", "east"], n),
            "period": np.where(np.arange(n) < n // 3, "early", "late"),
            "diagnosis": np.where(rng.random(n) < expit(log_odds), "malignant", "benign"),
        }
    )
