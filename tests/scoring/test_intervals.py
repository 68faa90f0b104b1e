import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from powerstudy.scoring.intervals import mean_and_error, paired_proportions, t_interval, wilson
from powerstudy.scoring.prediction import discrimination
from tests.support import monte_carlo_margin


def test_wilson_equals_statsmodels():
    assert np.round(wilson(80, 100), 3).tolist() == [0.711, 0.867]
    counts = np.arange(38)
    expected = proportion_confint(counts, 37, method="wilson")
    np.testing.assert_allclose(wilson(counts, 37), expected, atol=1e-12)


def test_no_trials_give_no_interval():
    assert np.isnan(wilson(0, 0)).all()


def test_t_interval_equals_scipy_and_skips_missing_values():
    values = np.random.default_rng(1).normal(size=12)
    low, high = t_interval(*mean_and_error(np.append(values, np.nan)))
    assert (low, high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


@pytest.mark.parametrize(
    "cells", [(0.4, 0.2, 0.1, 0.3), (0.85, 0.08, 0.02, 0.05), (0.1, 0.5, 0.3, 0.1)]
)
def test_paired_interval_covers_the_difference_and_no_more(cells):
    both, wins, losses, _ = np.random.default_rng(1).multinomial(200, cells, 4000).T
    low, high = paired_proportions(both, wins, losses, np.full(4000, 200))
    truth = cells[1] - cells[2]
    covered = np.mean((low <= truth) & (truth <= high))
    assert covered == pytest.approx(0.95, abs=monte_carlo_margin(0.95, 4000))


def test_discrimination_equals_scikit_learn_with_tied_risks():
    from sklearn.metrics import recall_score, roc_auc_score

    rng = np.random.default_rng(1)
    outcome = (rng.random(300) < 0.3).astype(np.int8)
    risk = np.round(rng.random(300) * 0.8 + 0.2 * outcome, 1)
    recalls = [recall_score(outcome, risk > 0.5, pos_label=label) for label in (1, 0)]
    assert discrimination(outcome, risk) == pytest.approx([*recalls, roc_auc_score(outcome, risk)])
