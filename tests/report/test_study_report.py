import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from clinic import COLUMNS, SETTINGS, clinic

from ruleout import run_study

pytestmark = [
    pytest.mark.usefixtures("brief_card_search"),
    pytest.mark.filterwarnings("ignore::ruleout.RuleoutWarning"),
]


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.parts = [], []
        self.feed((folder / "report.html").read_text(encoding="utf-8"))
        self.text = " ".join(" ".join(self.parts).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.lasttag != "style":
            self.parts.append(data)

    def values(self, attribute):
        return [attrs[attribute] for _, attrs in self.tags if attribute in attrs]


def check_whole(folder):
    page = Page(folder)
    assert len(page.values("src")) == len(list(folder.glob("figures/*.svg"))) > 3
    assert all(source.startswith("data:image/svg+xml") for source in page.values("src"))
    anchors = {link[1:] for link in page.values("href") if link.startswith("#")}
    assert anchors <= set(page.values("id"))
    assert not re.search(r"\b(nan|None|inf)\b(?! passed| met)", page.text)
    assert "not a medical device" in page.text
    return page


def test_the_report_starts_with_the_guarantee_and_covers_the_rest(clinic_study):
    page = check_whole(clinic_study.folder)
    sections = [attrs["id"] for tag, attrs in page.tags if tag == "section"]
    assert sections == [
        *("guarantee", "data", "discrimination", "calibration", "predictive-values"),
        *("practice", "subgroups", "model", "method", "tripod"),
    ]
    first_screen = page.text[: page.text.index("Participant flow")]
    for said in (
        clinic_study.statement,
        "Current practice (grade is 2 or 3)",
        "an average",
        "seeds",
    ):
        assert said in first_screen
    assert "A search of 2 trials" in page.text
    assert "Riley's minimum" in page.text


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        (
            {"model": "scorecard", "columns": COLUMNS, "min_npv": 0.85},
            "Rule out if the total is below",
        ),
        (
            {"model": "scorecard", "columns": COLUMNS, "development_share": 0.3},
            "These must be recorded",
        ),
        ({"model": "logistic", "min_npv": 0.999, "centre": "site"}, "needs at least 2,995 cases"),
        ({"model": "logistic", "min_npv": None, "min_sensitivity": 0.9}, "Tong, Feng and Li"),
        (
            {"min_npv": None, "certificate": False, "group": "record", "eligible": "site=east"},
            "rules out nobody",
        ),
    ],
)
def test_every_kind_of_study_has_a_whole_report(tmp_path, settings, said):
    study = run_study(clinic(), out=tmp_path / "run", **SETTINGS | settings)
    assert said in check_whole(study.folder).text


def test_a_subgroup_that_falls_short_is_on_the_first_screen_unasked(tmp_path):
    frame = clinic()
    frame.loc[
        frame.query("age < 25 and size < 9 and shape == 'oval'").index, ["site", "diagnosis"]
    ] = [
        "island",
        "malignant",
    ]
    study = run_study(frame, out=tmp_path / "run", **SETTINGS, model="logistic")
    text = Page(study.folder).text
    assert "fell short of the target in: site island" in text[: text.index("Participant flow")]


def test_users_text_stays_text(tmp_path):
    name, level = r"$\bad{<b>x</b>$", "</title><script>alert(1)</script>\x0b_年"
    frame = clinic().rename(columns={"age": name}).replace({"oval": level, "east": "$a^$ <i>"})
    frame["diagnosis"] = np.where(frame.diagnosis == "benign", "_<u>ok$", "bad $ & <")
    settings = {"event": "bad $ & <", "features": [name, "shape"], "title": level, "centre": "site"}
    study = run_study(frame, out=tmp_path / "run", **SETTINGS | settings, model="logistic")
    page = check_whole(study.folder)
    assert not {"script", "i", "u"} & {tag for tag, _ in page.tags}
    assert name in page.text
    labels = {
        path.stem: "".join(ElementTree.parse(path).getroot().itertext())
        for path in study.folder.glob("figures/*.svg")
    }
    assert name in labels["shap-importance"]
    assert "$a^$ <i>" in labels["subgroups"]
    assert "_<u>ok$" in labels["calibration"]
