"""Wall time and peak memory of whole commands, each beside a peer.

python benchmarks/commands.py engines   the default study with and without the lanes
python benchmarks/commands.py growth    1, 10 and 100 times the cohort
python benchmarks/commands.py large     1,000,000 rows to score; 100,000 by 30 to study
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from _common import PREDICTORS, cohort_path, hardware, print_table
from scipy.special import expit, logit

from ruleout.models.logistic import logistic_regression

RULEOUT = [sys.executable, "-m", "ruleout"]
OUTCOME = ["--outcome", "result", "--event", "1"]
COHORT = [*OUTCOME, "--features", ",".join(PREDICTORS), "--certify-on", "study=prospective"]

# The least that a script would do for the same job, with no intervals, checks or report.
PEER_START = """
import sys, pandas as pd
table = pd.read_csv(sys.argv[1])
def predictors():
    left_out = ["result", "birads", "affiliation", "us_date", "study", "score"]
    return pd.get_dummies(table.drop(columns=left_out, errors="ignore"), dtype=float)
"""
PEERS = {
    "study": """
import xgboost, sklearn.model_selection as selection
model = xgboost.XGBClassifier(n_estimators=300, max_depth=3, learning_rate=0.05)
selection.cross_val_predict(model, predictors(), table.result)
""",
    "evaluate": """
import sklearn.metrics as metrics
metrics.roc_auc_score(table.result, table.score), metrics.roc_curve(table.result, table.score)
""",
    "predict": """
import json, xgboost
saved = json.load(open(sys.argv[2] + "/model.json"))["scorer"]["booster"]
booster = xgboost.Booster(model_file=bytearray(json.dumps(saved), "ascii"))
table.assign(risk=booster.inplace_predict(predictors().to_numpy())).to_csv(sys.argv[2] + ".csv")
""",
}


def measure(*command: object) -> tuple[float, float]:
    """Seconds, and the peak of the resident megabytes of the process and its children together."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=log)
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            except psutil.NoSuchProcess:
                pass
            time.sleep(0.05)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read().decode())
    return time.perf_counter() - start, peak / 1e6


def beside_peer(job: str, size: str, table: Path, options: list, study: Path) -> list:
    before = [study] if job == "predict" else []
    seconds, megabytes = measure(*RULEOUT, job, *before, table, *options, "--overwrite")
    peer = measure(sys.executable, "-c", PEER_START + PEERS[job], table, study)
    ratios = f"{seconds / peer[0]:.1f}", f"{megabytes / peer[1]:.1f}"
    return [job, size, f"{seconds:.1f}", f"{megabytes:.0f}", *ratios]


HEADINGS = ["Command", "Rows", "Seconds", "MB", "Time / peer", "Memory / peer"]


def enlarged(folder: Path, n: int) -> Path:
    """Rows drawn from the cohort and jittered, with a score of all-different values.

    Outcomes are drawn afresh from a logistic fit. Copied ones would repeat across folds, and the
    model would spend every round that it is allowed on memorising them.
    """
    rng, cohort = np.random.default_rng(0), pd.read_csv(cohort_path())
    X = pd.get_dummies(cohort[PREDICTORS], dtype=float)
    cohort["score"] = logistic_regression().fit(X, cohort["result"]).predict_proba(X)[:, 1]
    rows = cohort.sample(n, replace=True, random_state=0)
    rows["size"] = (rows["size"] + rng.uniform(-0.5, 0.5, n)).round(1)
    rows["result"] = rng.binomial(1, rows["score"])
    rows["score"] = expit(rng.normal(logit(rows["score"]), 0.1))
    rows.to_csv(folder / "rows.csv", index=False)
    return folder / "rows.csv"


def score_rows(folder: Path, table: Path, n: int) -> list[list]:
    study, evaluated = folder / "study", [*OUTCOME, "--score", "score", "--out", folder / "scores"]
    return [
        beside_peer("evaluate", f"{n:,}", table, evaluated, study),
        beside_peer("predict", f"{n:,}", table, ["--out", folder / "scored.csv"], study),
    ]


def engines(folder: Path) -> None:
    command = [*RULEOUT, "study", cohort_path(), *COHORT, "--out", folder / "study", "--overwrite"]
    measure(*command)  # Compiles the lanes, once.
    results = {
        engine: min(measure(*command, "--engine", engine) for _ in range(2))
        for engine in ("xgboost", "auto")
    }
    rows = [
        [engine, f"{seconds:.1f}", f"{megabytes:.0f}", f"{results['xgboost'][0] / seconds:.1f}"]
        for engine, (seconds, megabytes) in results.items()
    ]
    print_table(["Engine", "Seconds", "MB", "Speed-up"], rows)


def growth(folder: Path) -> None:
    rows = []
    for n in (1_953, 19_530, 195_300):
        table, study = enlarged(folder, n), folder / "study"
        rows.append(beside_peer("study", f"{n:,}", table, [*COHORT, "--out", study], study))
        rows += score_rows(folder, table, n)
    print_table(HEADINGS, sorted(rows, key=lambda row: row[0]))


def large(folder: Path) -> None:
    measure(*RULEOUT, "study", cohort_path(), *COHORT, "--out", folder / "study", "--overwrite")
    rows = score_rows(folder, enlarged(folder, 1_000_000), 1_000_000)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100_000, 30))
    log_odds = X[:, :10] @ np.linspace(1, 0.1, 10) + X[:, 0] * X[:, 1] + np.abs(X[:, 2]) - 2
    wide = pd.DataFrame(X.round(3)).add_prefix("x").assign(result=rng.binomial(1, expit(log_odds)))
    wide.to_csv(folder / "wide.csv", index=False)
    for size, more in (
        ("100,000 × 30", []),
        ("the same, all for development", ["--no-certificate"]),
    ):
        options = [*OUTCOME, *more, "--out", folder / "wide"]
        rows.append(beside_peer("study", size, folder / "wide.csv", options, folder / "wide"))
    print_table(HEADINGS, rows)
    print(f"The last report is {(folder / 'wide/report.html').stat().st_size / 1e6:.2f} MB.\n")


if __name__ == "__main__":
    jobs = {"engines": engines, "growth": growth, "large": large}
    for name in sys.argv[1:] or jobs:
        with tempfile.TemporaryDirectory() as scratch:
            jobs[name](Path(scratch))
    print(hardware())
