import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ruleout.models.folds import deal_folds


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 15)), min_size=1), st.integers(2, 5))
def test_groups_stay_whole_and_each_class_reaches_as_many_folds_as_it_can(rows, n_folds):
    events, groups = map(np.array, zip(*rows, strict=True))
    folds = deal_folds(events, groups, n_folds, seed=0)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    for side in (events, ~events):
        assert len(set(folds[side])) == min(n_folds, len(set(groups[side])))


def test_single_rows_are_stratified_and_shuffled():
    events = np.arange(103) < 22
    first, second = (deal_folds(events, np.arange(103), 5, seed) for seed in (0, 1))
    assert sorted(np.bincount(first[events])) == [4, 4, 4, 5, 5]
    assert sorted(np.bincount(first)) == [20, 20, 21, 21, 21]
    assert np.mean(first == second) < 0.4
