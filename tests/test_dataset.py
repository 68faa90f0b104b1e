import pickle

import numpy as np
import pytest

from powerstudy import Dataset, InputError

CALLS = [[0, 1, 2], [2, -1, 0], [1, 1, 1]]


def test_nothing_can_change_a_dataset():
    calls = np.array(CALLS, np.int8)
    data = Dataset(calls, [1, 0, 0])
    calls[0, 0] = 2
    assert data.genotypes[0, 0] == 0
    for copy in (data, data.subset([0, 1]), pickle.loads(pickle.dumps(data))):
        with pytest.raises(ValueError, match="read-only"):
            copy.genotypes[0, 0] = 1
    with pytest.raises(AttributeError):
        data.outcome = None


def test_a_subset_keeps_everything_aligned():
    data = Dataset(
        CALLS, [0.5, 1.5, 3], "abc", exposures={"c": 4}, covariates=[7, 8, 9], ids=list("xyz")
    )
    part = data.subset([2, 0], snps=["c", "a"])
    assert part.genotypes.tolist() == [[1, 1], [2, 0]]
    assert (part.names, part.levels.tolist(), part.ids.tolist()) == (("c", "a"), [4, 3], ["z", "x"])
    assert (part.outcome.tolist(), part.covariates.tolist()) == ([3, 0.5], [[9], [7]])


def test_nan_is_a_missing_call():
    assert Dataset([[np.nan], [2.0]], [True, False]).genotypes.tolist() == [[-1], [2]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0], [3]], [0, 1]), "SNP1 holds 3"),
        (([[0], [258]], [0, 1]), "SNP1 holds 258"),
        (([[0], [0.5]], [0, 1]), "SNP1 holds 0.5"),
        (([[0, 1], [1]], [0, 1]), "regular array"),
        ((CALLS, [1, 2, 2]), "code cases 1 and controls 0"),
        ((CALLS, [1, 0, -9]), "status is missing"),
        ((CALLS, [1, 0, np.nan]), "person 3 is missing"),
        ((CALLS, [1, 0]), "one value per person"),
        ((CALLS, [1, 0, 0], ["a", "b", "a"]), "'a' is used twice"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        Dataset(*arguments)
