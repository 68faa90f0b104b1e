"""The power of χ² and F tests, from the statistic that the expected table would give.

That statistic is the noncentrality, and grows in proportion to the number of people.
"""

import numpy as np
from scipy.special import betaincinv, chdtri, chndtr, ncfdtr

SPARSE = 5
"""With fewer people than this expected in a cell, large-sample distributions are in doubt."""

# Beyond this every test is certain to reject, and the library's series are slow or fail.
_CERTAIN = 1e5


def analytic_power(
    noncentrality: float, df: int, alpha: float, residual_df: float | None = None
) -> float:
    """The chance that a χ² test rejects at level `alpha`; with `residual_df`, an F test.

    >>> round(analytic_power(7.849, 1, 0.05), 3), analytic_power(0, 4, 0.05)
    (0.8, 0.05)
    """
    if noncentrality <= 0:
        return alpha
    noncentrality = min(noncentrality, _CERTAIN)
    if residual_df is None:
        return float(1 - chndtr(chdtri(df, alpha), df, noncentrality))
    if residual_df < 1:
        return 0.0
    # From the upper tail, since 1 - alpha has few digits left at a genome-wide level.
    unexplained = betaincinv(residual_df / 2, df / 2, alpha)
    critical = residual_df / df * (1 - unexplained) / unexplained
    # Where the lower tail underflows, the library gives NaN.
    return float(1 - np.nan_to_num(ncfdtr(df, residual_df, noncentrality, critical)))


def expected_shares(
    penetrance: np.ndarray,
    frequencies: np.ndarray,
    *,
    phenocopy: float = 0.0,
    population_controls: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """The share of the cases, and of the controls, that falls in each cell."""
    affected, unaffected = frequencies * penetrance, frequencies * (1 - penetrance)
    affected, unaffected = affected / affected.sum(), unaffected / unaffected.sum()
    cases = (1 - phenocopy) * affected + phenocopy * unaffected
    return cases, frequencies if population_controls else unaffected
