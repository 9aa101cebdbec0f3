"""What the benchmarks share."""

import os
import platform
import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

PREDICTORS = ["age", "size", "palpable", "vessels", "ri", "shape", "margins", "orientation"]


def cohort_path() -> Path:
    if not os.environ.get("RULEOUT_DATA"):
        sys.exit("Set RULEOUT_DATA to the folder that holds breast_lesion_dataset.csv.")
    return Path(os.environ["RULEOUT_DATA"]).resolve() / "breast_lesion_dataset.csv"


def hardware() -> str:
    from llvmlite.binding import get_host_cpu_name

    return f"{get_host_cpu_name()}, {os.cpu_count()} cores, Python {platform.python_version()}"


def print_table(headings: list[str], rows: Iterable[list[object]]) -> None:
    for row in chain([headings, ["---"] * len(headings)], rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
