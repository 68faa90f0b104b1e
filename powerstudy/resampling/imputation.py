"""Fill missing calls without looking at the outcome."""

import numpy as np

from powerstudy.dataset import Dataset

_CALLS_AT_ONCE = 1 << 22


def impute(data: Dataset, rng: np.random.Generator) -> Dataset:
    """Replace each missing call by a draw from the calls observed at that factor.

    Dropping incomplete people instead would favour SNPs that are missing more often in one class.
    A factor with no calls at all becomes monomorphic.
    """
    if not data.has_missing:
        return data
    calls = data.genotypes.copy()
    width = max(1, _CALLS_AT_ONCE // len(data))
    for start in range(0, calls.shape[1], width):
        part = calls[:, start : start + width]
        counts = [(part == level).sum(axis=0) for level in range(data.levels.max())]
        cumulative = np.cumsum(counts, axis=0)
        rows, columns = np.divmod(np.flatnonzero(part < 0), part.shape[1])
        draw = rng.random(len(rows)) * cumulative[-1, columns] - (cumulative[-1, columns] == 0)
        part[rows, columns] = sum(draw >= below[columns] for below in cumulative[:-1])
    return data.replace(genotypes=calls)
