import numpy as np
import pytest

from powerstudy.dataset import Dataset
from powerstudy.errors import InputError
from powerstudy.methods.detector import detect
from powerstudy.resampling.folds import prediction_error
from tests.methods.two_locus import DIAGONAL, PAIR, XOR, two_locus_dataset
from tests.support import null_dataset


@pytest.mark.parametrize("penetrance", [XOR, DIAGONAL])
@pytest.mark.parametrize(("cases", "controls"), [(200, 200), (150, 900)])
def test_ranks_a_pure_interaction_first_and_predicts_new_people(penetrance, cases, controls):
    data = two_locus_dataset(penetrance, 1, cases, controls)
    finding = detect("neural_network", data, seed=1, select=2)
    fresh = two_locus_dataset(penetrance, 2, 2000, 2000)
    assert set(finding.selected) == set(PAIR)
    assert finding.prediction_error < 0.4
    assert prediction_error(fresh.outcome, finding.predict(fresh)) < 0.4


def test_held_out_error_is_one_half_without_association():
    findings = [
        detect("neural_network", null_dataset(seed, 50, 150, 10), seed=seed) for seed in range(60)
    ]
    errors = [finding.prediction_error for finding in findings]
    assert abs(np.mean(errors) - 0.5) < 3.5 * np.std(errors) / np.sqrt(60)
    assert np.mean([finding.details["training_error"] for finding in findings]) < 0.3


def test_finds_one_level_of_an_exposure():
    rng = np.random.default_rng(1)
    level = rng.integers(10, size=500)
    calls = np.column_stack([rng.binomial(2, 0.3, (500, 3)), level])
    data = Dataset(calls, rng.random(500) < np.where(level == 9, 0.9, 0.2), exposures={"SNP4": 10})
    assert detect("neural_network", data, seed=1, folds=1, select=1).selected == ("SNP4",)


def test_nothing_is_relevant_when_nothing_varies():
    finding = detect("neural_network", Dataset(np.ones((40, 2)), np.arange(40) % 2), seed=1)
    assert finding.scores.tolist() == [0, 0]


def test_training_that_would_take_days_is_refused():
    with pytest.raises(InputError, match="would take days"):
        detect("neural_network", null_dataset(1), epochs=10**6, hidden=1000, repeats=1000)
