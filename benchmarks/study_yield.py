"""What whole boosted studies certify on the cohort, over many seeds.

python benchmarks/study_yield.py temporal   the examples, at their defaults (two minutes)
python benchmarks/study_yield.py shares     random splits by development share (half an hour)
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from _common import PREDICTORS, cohort_path, hardware, print_table
from joblib import Parallel, delayed

from ruleout.data import read_table
from ruleout.study.development import Resources
from ruleout.study.pipeline import conduct
from ruleout.study.results import StudyResults
from ruleout.study.settings import make_settings, read_study_file
from ruleout.study.setup import set_up

EXAMPLES = Path(__file__).parents[1] / "examples"
PLAIN = {"outcome": "result", "event": 1, "features": PREDICTORS, "by": []}
RANDOM_SEEDS = 400


def run(settings: dict, seed: int) -> StudyResults:
    with warnings.catch_warnings(action="ignore"):
        setup = set_up(read_table(cohort_path()), make_settings(settings, {"seed": seed}))
        return conduct(setup, Resources(n_jobs=1))[1]


def over_seeds(settings: dict, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Share ruled out, cancers missed and AUROC, for each seed."""
    studies = Parallel(-1)(delayed(run)(settings, seed) for seed in range(count))
    return (
        np.array([s.certificate.ruled_out / s.certificate.n for s in studies]),
        np.array([s.certificate.missed for s in studies]),
        np.array([s.metrics["auroc"].estimate for s in studies]),
    )


def temporal() -> None:
    studies = {
        "Eight predictors, no study file": PLAIN | {"certify_on": "study=prospective"},
        "With BI-RADS": read_study_file(EXAMPLES / "with-birads.toml"),
        "Eligible: 4a and 4b": read_study_file(EXAMPLES / "birads-4a-4b.toml"),
    }
    rows = []
    for name, settings in studies.items():
        shares, missed, auroc = over_seeds(settings, 10)
        spread = f"{np.median(shares):.1%} ({shares.min():.1%} to {shares.max():.1%})"
        rows.append(
            [name, spread, np.median(missed), (shares == 0).sum(), f"{np.median(auroc):.3f}"]
        )
    print_table(
        ["10 seeds", "Ruled out: median (range)", "Missed", "No certificate", "AUROC"], rows
    )


def share_row(name: str, settings: dict) -> list[object]:
    ruled_out, _, auroc = over_seeds(PLAIN | settings, RANDOM_SEEDS)
    mean = f"{ruled_out.mean():.1%} ± {ruled_out.std(ddof=1) / RANDOM_SEEDS**0.5:.1%}"
    return [name, mean, f"{np.mean(ruled_out == 0):.1%}", f"{auroc.mean():.4f}"]


def shares() -> None:
    # The search is cut short to make so many studies affordable, except in the first row.
    studies = {
        str(share): {"development_share": share, "search": {"trials": 5, "repeats": 1}}
        for share in (0.15, 0.2, 0.25, 0.33, 0.5)
    }
    rows = (share_row(*study) for study in ({"Every default": {}} | studies).items())
    print_table(["Development share", "Mean ruled out ± s.e.", "No certificate", "AUROC"], rows)


if __name__ == "__main__":
    jobs = {"temporal": temporal, "shares": shares}
    for name in sys.argv[1:] or jobs:
        jobs[name]()
    print(hardware())
