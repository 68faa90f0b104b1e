"""Tests of equal power between methods. They work element by element."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, chdtrc

from powerstudy.scoring.intervals import share


def mcnemar(wins: ArrayLike, losses: ArrayLike) -> np.ndarray:
    """The exact two-sided p-value from the counts of discordant pairs."""
    discordant = np.add(wins, losses).astype(np.int64)
    return np.minimum(1, 2 * bdtr(np.minimum(wins, losses), discordant, 0.5))


def yates_statistic(a: ArrayLike, m: ArrayLike, b: ArrayLike, n: ArrayLike) -> np.ndarray:
    """The χ² of `a` in `m` against `b` in `n`, with Yates's correction."""
    a, m, b, n = (np.asarray(count, np.float64) for count in (a, m, b, n))
    gap = np.maximum(np.abs(a * n - b * m) - (m + n) / 2, 0)
    return np.nan_to_num(share((m + n) * gap**2, m * n * (a + b) * (m + n - a - b)))


def yates(a: ArrayLike, m: ArrayLike, b: ArrayLike, n: ArrayLike) -> np.ndarray:
    """The p-value of `yates_statistic`, which treats the two methods as unpaired."""
    return chdtrc(1, yates_statistic(a, m, b, n))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's adjustment along the last axis. NaN is no member of the family."""
    order = np.argsort(p_values, axis=-1)
    left = np.isfinite(p_values).sum(axis=-1, keepdims=True) - np.arange(p_values.shape[-1])
    steps = np.maximum.accumulate(np.take_along_axis(p_values, order, -1) * left, axis=-1)
    return np.take_along_axis(np.minimum(steps, 1), np.argsort(order, axis=-1), -1)


def cochran(success: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cochran's Q and its p-value for successes shaped (..., methods, replicates).

    Methods without any result are left out, then replicates that some other method lacks.
    """
    scored = np.isfinite(success)
    present = scored.any(axis=-1)
    methods = present.sum(axis=-1)
    complete = (scored | ~present[..., None]).all(axis=-2, keepdims=True)
    hits = (success == 1) & complete
    per_method, per_replicate = hits.sum(axis=-1), hits.sum(axis=-2)
    total = per_method.sum(axis=-1)
    between = (methods - 1) * (methods * (per_method**2).sum(axis=-1) - total**2)
    q = np.nan_to_num(share(between, methods * total - (per_replicate**2).sum(axis=-1)))
    q = np.where(methods > 1, q, np.nan)
    return q, chdtrc(np.maximum(methods - 1, 1), q)
