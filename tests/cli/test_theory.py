import json
import math
import re

import pytest

DIAMOND = "x,z\n1,0\n-1,0\n0,1\n0,-1\n"
XOR = "x,z,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"
LINE = "x,y\n1,0\n2,0\n3,1\n4,0\n5,1\n6,1\n"


@pytest.fixture
def theory(cli, tmp_path):
    """Run a command. ``table`` is the text of its file of points."""

    def run(command, table=None):
        name, *options = command.split()
        if table is not None:
            (tmp_path / "points.csv").write_text(table, encoding="utf-8")
            options.insert(0, tmp_path / "points.csv")
        return cli("theory", name, *options)

    return run


@pytest.mark.parametrize(
    ("command", "table", "value"),
    [
        ("sample-size --class-size 100 --epsilon 0.1", None, math.ceil(200 * math.log(4000))),
        ("sample-size --class-size 2^64 --realizable --epsilon 0.1 --delta 0.5", None, 451),
        ("sample-size --vc-dim 3 --realizable --epsilon 0.1 --delta 0.05", None, 1686),
        ("gap --n 1000 --class-size 1e2 --delta 0.05", None, math.sqrt(math.log(4000) / 2000)),
        ("gap --n 8 --vc-dim 0 --delta 0.5", None, math.sqrt(math.log(2)) * 1.25),
        ("shatter --class rectangle", DIAMOND, 16),
        ("shatter --class halfspace", DIAMOND, 14),
        ("shatter --class Stump --outcome y", XOR, 6),
        ("erm --class halfspace --outcome y", XOR, 1),
        ("erm --class threshold --outcome y", LINE, 1),
        ("erm --class boosted-stumps --rounds 3 --outcome y", LINE, 0),
        ("rademacher --class threshold --outcome y", LINE, 37 / 96),
        ("no-free-lunch --n 3", None, (5 / 6) ** 3),
    ],
)
def test_the_main_result_is_under_value(theory, command, table, value):
    assert json.loads(theory(f"{command} --json", table).stdout)["value"] == pytest.approx(value)
    assert f"{value:,.6g}" in theory(command, table).stdout


def test_a_vacuous_bound_says_so(theory):
    assert "vacuous" in theory("gap --n 50 --vc-dim 40").stdout
    assert json.loads(theory("gap --n 50 --vc-dim 40 --json").stdout)["vacuous"]


def test_an_estimate_says_so(theory):
    table = "x,y\n" + "".join(f"{x},{x % 3 == 0}\n" for x in range(60))
    command = "rademacher --class interval --outcome y"
    assert "an estimate from 1,000 random draws" in theory(command, table).stdout
    assert "the limit is 26" in theory(f"{command} --exact", table).stderr


@pytest.mark.parametrize(
    "table",
    [
        "My points\n\nX;Y\n1,0;no\n2,0;No\n3,0;yes\n4,0;no\n5,0;YES\n6,0;yes\n",
        "name,x,y\nA,1,0\nB,2,0\nC,3,1\nD,4,0\nE,5,1\nF,6,1\n",
        "x,y\n1,-1\n2,-1\n3,1\n4,-1\n5,1\n6,1\n?,1\n",
    ],
)
def test_points_are_read_as_people_type_them(theory, table):
    found = json.loads(theory("rademacher --class threshold --outcome y --json", table).stdout)
    assert (found["n"], found["value"]) == (6, 37 / 96)


@pytest.mark.parametrize(
    ("command", "table"),
    [
        ("shatter --class ball", DIAMOND),
        ("shatter --class interval --outcome y", LINE),
        ("erm --class rectangle --outcome y", XOR.replace("x,z", "$x^,<z$")),
        ("compare-bounds --draws 20", None),
        ("trade-off --draws 20", None),
    ],
)
def test_pictures_are_written(theory, tmp_path, command, table):
    assert theory(f"{command} --plot {tmp_path / 'picture.png'}", table).exit_code == 0
    assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("command", "table", "message"),
    [
        ("gap --n 10", None, "exactly one of --class-size and --vc-dim"),
        ("gap --n 10 --class-size 0.5", None, "whole number"),
        ("gap --n 0 --vc-dim 2", None, "at least 1"),
        ("sample-size --vc-dim 2 --epsilon 1.5", None, "epsilon"),
        ("no-free-lunch --n 5 --exact", None, "the limit is 4"),
        ("shatter --class interval", DIAMOND, "takes one feature; got 2"),
        ("erm --class stump --outcome y", "x,y\n1,a\n2,b\n", "--event"),
        ("erm --class stump --outcome y", "x,y\n1,0\n4O,1\n3,1\n", "'x', row 3"),
        ("erm --class stump --outcome y --plot picture.txt", LINE, r"\.png, \.svg or \.pdf"),
    ],
)
def test_bad_input_gets_one_message(theory, command, table, message):
    result = theory(command, table)
    assert (result.exit_code, result.stdout, result.stderr.count("Error:")) == (2, "", 1)
    assert re.search(message, result.stderr), result.stderr
