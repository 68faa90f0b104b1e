"""Tally each factor on its own, straight from the people × factors matrix."""

import numpy as np

from powerstudy.kernels.compiler import kernel

_TILE = 1024  # columns whose running totals stay in the fastest cache


@kernel
def count_levels(calls: np.ndarray, group: np.ndarray, counts: np.ndarray) -> None:
    """Add each call to `counts` (groups × levels × factors). Missing calls count nowhere."""
    for start in range(0, calls.shape[1], _TILE):
        for person in range(len(calls)):
            row = calls[person, start : start + _TILE]
            for level in range(counts.shape[1]):
                totals = counts[group[person], level, start : start + _TILE]
                code = np.int8(level)
                for column in range(len(row)):
                    totals[column] += row[column] == code
