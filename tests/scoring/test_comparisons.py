import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import cochrans_q
from statsmodels.stats.multitest import multipletests

from powerstudy.scoring.comparisons import compare_errors, compare_power, rank_methods
from powerstudy.scoring.significance import mcnemar, yates


@pytest.fixture
def success():
    chances = np.array([0.3, 0.45, 0.5, 0.7])[:, None]
    return (np.random.default_rng(1).random((2, 4, 60)) < chances).astype(np.float32)


def test_known_values():
    assert mcnemar(6, 0) == pytest.approx(0.03125)
    assert mcnemar(0, 0) == 1
    assert yates(7, 100, 0, 100) == pytest.approx(0.02097, abs=1e-5)
    assert yates(100, 100, 100, 100) == 1


def test_every_test_equals_scipy_or_statsmodels(success):
    found = compare_power(success)
    first, second = np.triu_indices(4, 1)
    exact = []
    for a, b in zip(success[1, first], success[1, second], strict=True):
        exact.append(stats.binomtest(int((a > b).sum()), int((a != b).sum())).pvalue)
    assert found["mcnemar_p"][1, first, second] == pytest.approx(exact)
    assert found["mcnemar_holm"][1, second, first] == pytest.approx(
        multipletests(exact, method="holm")[1]
    )
    table = [[row.sum(), 60 - row.sum()] for row in success[1, [0, 3]].astype(int)]
    assert found["yates_p"][1, 0, 3] == pytest.approx(stats.chi2_contingency(table).pvalue)
    expected = cochrans_q(success[1].T.astype(float))
    assert (found["cochran_q"][1], found["cochran_p"][1]) == pytest.approx(
        (expected.statistic, expected.pvalue)
    )


def test_a_method_that_is_not_scored_changes_no_test_of_the_others(success):
    alone = compare_power(success[:, :3])
    success[:, 3] = np.nan
    beside = compare_power(success)
    np.testing.assert_allclose(beside["mcnemar_holm"][:, :3, :3], alone["mcnemar_holm"])
    np.testing.assert_allclose(beside["cochran_p"], alone["cochran_p"])
    assert np.isnan(beside["mcnemar_p"][:, 3]).all()


def test_errors_are_paired_on_the_replicates_that_both_have():
    errors = np.random.default_rng(1).random((1, 2, 30))
    errors[0, 0, :4] = errors[0, 1, 3:6] = np.nan
    found = compare_errors("error", errors)
    expected = stats.ttest_rel(*errors[0, :, 6:]).confidence_interval()
    assert found["error_pairs"][0, 0, 1] == 24
    assert [found[f"error_difference_{end}"][0, 0, 1] for end in ("low", "high")] == pytest.approx(
        expected
    )


def test_ranking_uses_only_scenarios_that_all_ranked_methods_share():
    power = np.array([[1, 0, 0, np.nan], [1, 1, 0, np.nan], [0, np.nan, 1, np.nan]])
    found = rank_methods(np.repeat(power[..., None], 5, axis=-1), np.ones(3, bool))
    np.testing.assert_allclose(found["mean_power"], [1, 0.5, 0, np.nan])
    np.testing.assert_allclose(found["mean_rank"], [1.25, 2, 2.75, np.nan])


def test_scenarios_that_share_their_datasets_do_not_shrink_the_rankings_error(success):
    found = rank_methods(np.repeat(success[:1], 9, axis=0), np.ones(9, bool))
    np.testing.assert_allclose(found["mean_power_se"], stats.sem(success[0], axis=-1), rtol=1e-5)
