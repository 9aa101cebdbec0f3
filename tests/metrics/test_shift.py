import numpy as np
import pytest

from ruleout.metrics import standardised_difference


def test_numbers_by_hand_without_their_missing_values():
    found = standardised_difference([1, 3, 5, np.nan], [0, 1, 2, None])
    assert found.estimate == pytest.approx(-2 / np.sqrt((4 + 1) / 2))


def test_levels_equal_the_matrix_formula_of_yang_and_dalton():
    first, second = np.array([50, 30, 20, 0]), np.array([20, 30, 40, 10])
    p, q = first[1:] / 100, second[1:] / 100
    covariance = (np.diag(p + q) - np.outer(p, p) - np.outer(q, q)) / 2
    expected = np.sqrt((q - p) @ np.linalg.solve(covariance, q - p))
    text = standardised_difference(*(np.repeat(list("abcd"), n) for n in (first, second)))
    codes = standardised_difference(*(np.repeat(range(4), n) for n in (first, second)), levels=True)
    assert [text.estimate, codes.estimate] == pytest.approx([expected] * 2)


@pytest.mark.parametrize(
    ("reference", "new"),
    [([1, 1], [2, 2]), ([1, 2], [np.nan] * 2), (["a"] * 2, ["a"] * 2), (["a", "b"], ["c", "c"])],
)
def test_no_number_is_invented(reference, new):
    found = standardised_difference(reference, new)
    assert found.estimate is None
    assert found.note


@pytest.mark.parametrize("levels", [False, True])
def test_intervals_cover_the_truth(levels):
    rng, truth, missed = np.random.default_rng(0), 0.2 / np.sqrt((0.21 + 0.25) / 2), 0
    for _ in range(200):
        found = standardised_difference(*rng.binomial(1, [[0.3], [0.5]], (2, 150)), levels=levels)
        missed += not found.lower <= truth <= found.upper
    assert 2 <= missed <= 21  # the central 99.8% of Binomial(200, 0.05)
