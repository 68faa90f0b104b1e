import pytest
from scipy import stats

from powerstudy.scoring.analytic import analytic_power


@pytest.mark.parametrize("residual_df", [None, 50])
@pytest.mark.parametrize("alpha", [0.05, 5e-8])
def test_without_an_effect_power_is_exactly_alpha(alpha, residual_df):
    assert analytic_power(0.0, 4, alpha, residual_df) == alpha
    assert analytic_power(1e-9, 4, alpha, residual_df) == pytest.approx(alpha, rel=1e-4)


@pytest.mark.parametrize("alpha", [0.05, 5e-8, 4e-13])
def test_one_degree_of_freedom_is_the_two_sided_normal_test(alpha):
    z = stats.norm.isf(alpha / 2)
    expected = stats.norm.sf(z - 6) + stats.norm.cdf(-z - 6)
    assert analytic_power(36, 1, alpha) == pytest.approx(expected, rel=1e-6)


def test_the_f_test_matches_scipy_and_approaches_chi_square():
    expected = stats.ncf.sf(stats.f.isf(0.01, 4, 30), 4, 30, 15)
    assert analytic_power(15, 4, 0.01, 30) == pytest.approx(expected)
    assert analytic_power(80, 4, 1e-14, 1e7) == pytest.approx(analytic_power(80, 4, 1e-14), 1e-4)


@pytest.mark.parametrize("residual_df", [None, 1000])
def test_an_overwhelming_effect_has_power_one(residual_df):
    assert [analytic_power(10.0**k, 8, 0.05, residual_df) for k in range(3, 13)] == [1.0] * 10
