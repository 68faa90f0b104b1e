"""One set of permutations for all methods, and p-values that allow for trying several."""

from collections.abc import Callable, Sequence

import numpy as np

from powerstudy.dataset import Dataset
from powerstudy.kernels.threads import spread, threads
from powerstudy.methods.detector import Detector
from powerstudy.resampling.permutations import permutation_p_value, permuted

_ROUNDING = 1e-10


def null_statistics(
    jobs: Sequence[tuple[Detector, Dataset]],
    permutations: int,
    root: int,
    advance: Callable[[int], object],
) -> np.ndarray:
    """Return permutations × methods. Each job is a detector with its prepared data."""

    def one(number: int) -> list[float]:
        # Equal streams give every method the same outcome.
        streams = (np.random.default_rng([root, number]) for _ in jobs)
        return [
            detector.statistic(permuted(data, stream), stream)
            for (detector, data), stream in zip(jobs, streams, strict=True)
        ]

    rows: list[list[float]] = []
    step = max(4 * threads(), permutations // 100)
    for start in range(0, permutations, step):
        numbers = range(start, min(start + step, permutations))
        rows += spread(one, numbers)
        advance(len(numbers))
    return np.reshape(rows, (permutations, len(jobs)))


def min_p(observed: np.ndarray, null: np.ndarray) -> tuple[list[float], list[float]]:
    """Return each method's p-value, alone and adjusted by Westfall and Young's single step.

    The adjusted value is the share of outcomes, the real one among them, on which any method does
    as well as this one did. Methods that tend to agree therefore cost less than Bonferroni's rule.
    """
    pooled = np.vstack([observed, null])
    floors = pooled - _ROUNDING * np.abs(np.where(np.isfinite(pooled), pooled, 0))
    at_least = np.transpose(
        [
            len(pooled) - np.sort(column).searchsorted(floor)
            for column, floor in zip(pooled.T, floors.T, strict=True)
        ]
    )
    best = at_least[1:].min(axis=1)
    alone = (at_least[0] / len(pooled)).tolist()
    return alone, [permutation_p_value(-rank, -best) for rank in at_least[0]]
