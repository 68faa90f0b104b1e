import numpy as np
import pytest
from scipy import stats

from powerstudy.scoring.calibration import matched_power
from tests.support import monte_carlo_margin


def test_a_statistic_with_three_values_still_holds_the_level_exactly():
    rng = np.random.default_rng(1)
    rates = [
        matched_power(
            np.ones(50, bool),
            rng.integers(3, size=50),
            rng.integers(3, size=99),
            0.05,
            rng.random(50),
        )[0]
        for _ in range(1000)
    ]
    assert np.mean(rates) == pytest.approx(0.05, abs=3.5 * stats.sem(rates))


def test_the_interval_carries_the_error_of_the_threshold():
    # With 200 null replicates and 2,000 others, a Wilson interval alone covers about 1 in 4.
    rng, truth, trials = np.random.default_rng(1), stats.norm.sf(stats.norm.isf(0.05) - 2), 600
    covered = 0
    for _ in range(trials):
        statistic, null = rng.normal(2, size=2000), rng.normal(size=200)
        _, low, high, _ = matched_power(
            np.ones(2000, bool), statistic, null, 0.05, rng.random(2000)
        )
        covered += low <= truth <= high
    assert covered / trials == pytest.approx(0.95, abs=monte_carlo_margin(0.95, trials))
