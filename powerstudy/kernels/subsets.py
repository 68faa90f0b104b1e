"""Walking through sets of columns, and keeping the best.

A set is an ascending int64 array. The walk takes every set of the first m columns before any that
holds column m, so neighbours end alike and can be extended by the same later columns.
"""

import numpy as np

from powerstudy.kernels.compiler import kernel


@kernel
def advance(columns: np.ndarray) -> None:
    """Turn a set into the next one."""
    for place in range(len(columns)):
        if place + 1 == len(columns) or columns[place] + 1 < columns[place + 1]:
            columns[place] += 1
            return
        columns[place] = place


@kernel
def offer(
    best: np.ndarray, winners: np.ndarray, fold: int, score: float, columns: np.ndarray
) -> None:
    """Make a set the fold's winner if it scores higher, or as high with earlier columns."""
    place = 0
    while place + 1 < len(columns) and columns[place] == winners[fold, place]:
        place += 1
    if score > best[fold] or (score == best[fold] and columns[place] < winners[fold, place]):
        best[fold] = score
        for place in range(len(columns)):
            winners[fold, place] = columns[place]


@kernel
def varying_columns(genotypes: np.ndarray) -> np.ndarray:
    """Return the columns, of complete genotypes, in which not everyone is alike."""
    people, factors = genotypes.shape
    columns, count = np.zeros(factors, np.int64), 0
    for column in range(factors):
        for person in range(1, people):
            if genotypes[person, column] != genotypes[0, column]:
                columns[count] = column
                count += 1
                break
    return columns[:count]
