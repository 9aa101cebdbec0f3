"""The page as a clinician uses it."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from calculator_browser import calculator, chromium, develop  # noqa: F401
from clinic import COLUMNS, clinic
from playwright.sync_api import expect

# ruff: noqa: F811 - the fixtures are imported.

LOW_RISK = {"age": 30, "size": 5.5, "pain": 0, "shape": "oval"}


@pytest.fixture(scope="module")
def study():
    columns = COLUMNS | {"size": COLUMNS["size"] | {"label": "Lesion size"}}
    return develop(clinic(), model="logistic", columns=columns, reading={"missing": ["size=39"]})


@pytest.fixture
def form(calculator, study):
    return calculator(*study)


def test_an_untouched_form_describes_the_schema_and_gives_no_answer(form):
    assert form.names() == ["age", "size", "pain", "shape"]
    expect(form.page.get_by_label("Lesion size")).to_have_accessible_description("0 to 40 mm")
    assert form.field("shape").inner_text().split("\n") == [
        "not known",
        "oval",
        "round",
        "irregular",
    ]
    form.field("age").press("Enter")
    assert "No answer yet" in form.text("#answer")
    text = form.text("body")
    assert "rule out" not in text.lower()
    for words in (form.study.statement, "not a bound for this patient", "not a medical device"):
        assert words in text


def test_a_case_by_keyboard_alone(form):
    keyboard = form.page.keyboard
    for keys in ("30", "5.5", "0", "o"):
        keyboard.press("Tab")
        keyboard.type(keys)
    keyboard.press("Tab")
    keyboard.press("Enter")
    expect(form.page.locator("#answer")).to_be_focused()
    expected = form.predict(pd.DataFrame([LOW_RISK])).iloc[0]
    assert (form.text("#decision"), expected.decision) == ("Rule out", "rule out")
    assert form.text("#risk") == f"{expected.risk:.1%}"
    assert form.text("#conformal-set") == expected.conformal_set
    assert "not a negative predictive value" in form.text("#conformal")
    assert re.search(rf"age: 30 years\s+down {-expected.shap_age:.2f}", form.text("#contributions"))
    expect(form.page.locator("[aria-live=polite]")).to_contain_text("Rule out. The risk is below")

    keyboard.press("Shift+Tab")
    keyboard.press("Enter")
    expect(form.field("age")).to_be_focused()
    assert form.field("shape").input_value() == form.field("age").input_value() == ""
    assert "rule out" not in form.page.text_content("#answer").lower()


def test_numbers_are_read_as_people_write_them(form):
    form.enter(**LOW_RISK)
    answer = form.text("#result")
    for text in ("5,5", " 5.50 ", "+5.5", "5,5 MM", "55e-1", "5.500", "5,5000"):
        form.enter(size=text)
        assert form.text("#result") == answer, text
    assert "Read as 5.5" in form.text("form")


def test_unreadable_or_ambiguous_text_leaves_no_answer(form):
    form.enter(**LOW_RISK)
    for text in (
        "4O",
        "1,234",
        "1.2.3",
        "5 cm",
        "mm",
        "0x10",
        "Infinity",
        "1e99",
        "1 2",
        "<5",
        "-",
    ):
        form.enter(size=5)
        form.enter(size=text)
        assert form.field("size").get_attribute("aria-invalid") == "true", text
        assert form.text("#prompt") == "No answer until this is corrected: Lesion size."
        assert "rule out" not in form.page.text_content("#answer").lower()
    form.field("age").press("Enter")
    expect(form.field("size")).to_be_focused()


def test_a_point_before_three_digits_is_refused_where_it_could_mark_thousands(form):
    read = form.page.evaluate("readNumber({minimum: 0, maximum: 5000, blanks: []}, '1.234')")
    assert read == {"error": "This could be read two ways. Write 1234 or 1.2340."}


@pytest.mark.parametrize(
    ("change", "decision", "caution"),
    [
        ({"size": ""}, "Rule out", "Taken as not known: Lesion size."),
        ({"size": 39}, "Rule out", "Taken as not known: Lesion size."),
        ({"pain": ""}, "Do not rule out", "Not known, and needed for the rule: pain."),
        ({"age": 17}, "Do not rule out", "age: 17 years is outside the model's range (18 to 100"),
    ],
)
def test_blanks_and_values_out_of_range_are_said_aloud(form, change, decision, caution):
    form.enter(**LOW_RISK | change)
    assert form.text("#decision") == decision
    assert form.text("#cautions").startswith(caution)
    assert form.page.is_visible("#unreliable") == (decision != "Rule out")


def test_rounding_never_contradicts_the_decision(form):
    rng = np.random.default_rng(0)
    pairs = []
    for steps in [25 * 10**10, 10**11, 10**9, 1, *(10 ** rng.uniform(2, 11.99, 60)).astype(int)]:
        offsets = [0, *(sign * 3**power for power in range(24) for sign in (-1, 1))]
        risks = [min(max(steps + offset, 0), 10**12) / 1e12 for offset in offsets]
        for threshold in (steps / 1e12, np.nextafter(steps / 1e12, 1)):
            pairs += [[float(risk), float(threshold)] for risk in risks]
    shown = form.page.evaluate("pairs => pairs.map(pair => showRisk(...pair))", pairs)
    for (risk, threshold), texts in zip(pairs, shown, strict=True):
        value, limit = (Decimal(texts[name].strip("<>%")) for name in ("risk", "threshold"))
        looks_below = value <= limit if texts["risk"].startswith("<") else value < limit
        assert looks_below == (risk < threshold), (risk, threshold, texts)
        assert abs(float(value) - 100 * risk) <= 0.1001
        assert float(limit) == pytest.approx(100 * threshold, rel=1e-3, abs=1e-10)


def test_nothing_is_stored_and_nothing_survives_a_reload(form):
    form.enter(**LOW_RISK)
    form.field("age").press("Enter")
    assert "?" not in form.page.url
    assert (
        form.page.evaluate("localStorage.length + sessionStorage.length + document.cookie") == "0"
    )
    form.page.reload()
    assert form.field("age").input_value() == ""
    assert "No answer yet" in form.text("#answer")


def test_users_text_stays_text_and_fits_a_phone(calculator):
    markup = '</script><img src=x onerror="document.title=1"><!--'
    names = {
        "age": "__proto__",
        "size": markup,
        "pain": "addEventListener",
        "shape": "getElementById",
    }
    levels = {"oval": "</option><b>o", "round": "constructor", "irregular": "{{7*7}}" + "w" * 80}
    rows = clinic().replace({"shape": levels}).rename(columns=names | {"site": "<i>site"})
    form = calculator(
        *develop(
            rows,
            model="logistic",
            title=f"</title>{markup}",
            features=list(names.values()),
            eligible="<i>site=north,south",
            conformal_by="<i>site",
            columns={"__proto__": {"unit": "<u>years", "label": "<b>Age&amp;"}},
            words={"cases": "<s>cases", "non_event": "<b>benign"},
        )
    )
    assert form.names() == [*names.values(), "<i>site"]
    answers = form.answers(rows[:30])
    assert answers.decision.tolist() == form.predict(rows[:30]).decision.tolist()
    case = [30, 5, 0, levels["irregular"], "north"]
    form.enter(**dict(zip(form.names(), case, strict=True)))
    assert form.page.title() == f"</title>{markup}: risk calculator"
    for text in (markup, "<b>Age&amp;: 30 <u>years", levels["irregular"], "<s>cases", "<b>benign"):
        assert text in form.text("#result")
    assert form.page.locator("img, b, i, u, s").count() == 0

    form.page.set_viewport_size({"width": 360, "height": 740})
    assert form.page.evaluate("document.documentElement.scrollWidth") <= 360
    for control in form.page.locator("input, select, button").all():
        assert control.bounding_box()["height"] >= 44
