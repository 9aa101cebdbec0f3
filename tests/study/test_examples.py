from pathlib import Path

import pytest

from ruleout.study.presets import DEMOS
from ruleout.study.settings import make_settings, read_study_file

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_an_example_declares_each_of_its_predictors(path):
    settings = make_settings(read_study_file(path))
    assert set(settings.features) <= set(settings.columns)


def test_the_main_example_is_the_ultrasound_demo():
    example = make_settings(read_study_file(EXAMPLES / "ultrasound.toml"))
    demo = make_settings(DEMOS["ultrasound"])
    implied = {"columns": {"__all__": {"kind"}}}
    assert example.model_dump(exclude=implied) == demo.model_dump(exclude=implied)
