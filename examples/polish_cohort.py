"""Recode the Polish BrEaST cohort (Pawłowska et al. 2024) into the Brazilian cohort's terms.

    python examples/polish_cohort.py breast_usg.xlsx breast_usg_size.csv polish.csv

The second file has CaseID, max_diameter_mm and taller_than_wide, measured by program from the
published masks. They stand in for size and orientation, and are not radiologists' readings.
"""

import sys

import pandas as pd

# A lesion with several margin descriptors takes the first of these that it has.
MARGINS = ["spiculated", "angular", "microlobulated", "indistinct", "circumscribed"]


def recode(workbook: str, sizes: str) -> pd.DataFrame:
    cases = pd.read_excel(workbook, engine="calamine", na_values="not available")
    # Scans with no lesion have no mask, so the join leaves them out.
    cases = cases.merge(pd.read_csv(sizes), on="CaseID", validate="one_to_one")
    return pd.DataFrame(
        {
            "age": cases["Age"],
            "size": cases["max_diameter_mm"],
            "palpable": cases["Signs"].map(lambda signs: "palpable" in signs, na_action="ignore"),
            "shape": cases["Shape"],
            "margins": cases["Margin"].map(lambda text: next(m for m in MARGINS if m in text)),
            "orientation": cases["taller_than_wide"].map({0: "parallel", 1: "not parallel"}),
            "birads": cases["BIRADS"],
            "verification": cases["Verification"],
            "result": (cases["Classification"] == "malignant").astype(int),
        }
    )


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    recode(*sys.argv[1:3]).to_csv(sys.argv[3], index=False)
