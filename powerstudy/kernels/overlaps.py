"""Count what sets of bits have in common: a matrix product with AND and popcount."""

import numpy as np

from powerstudy.kernels.bits import popcount
from powerstudy.kernels.compiler import kernel

_TILE = 512  # columns whose words and totals stay in cache while every left set meets them


@kernel
def overlaps(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return the bits shared by each column of `left` and each of `right` (words × sets each)."""
    words, columns = right.shape
    counts = np.zeros((left.shape[1], columns), np.int32)
    nothing = np.uint64(0)
    for start in range(0, columns, _TILE):
        stop = start + _TILE
        # Three words a pass save loads and stores of the totals; past the end they are masked.
        for word in range(0, words, 3):
            first = right[word, start:stop]
            second = right[min(word + 1, words - 1), start:stop]
            third = right[min(word + 2, words - 1), start:stop]
            for row in range(left.shape[1]):
                a = left[word, row]
                b = left[word + 1, row] if word + 1 < words else nothing
                c = left[word + 2, row] if word + 2 < words else nothing
                totals = counts[row, start:stop]
                for i in range(len(totals)):
                    totals[i] += (
                        popcount(a & first[i]) + popcount(b & second[i]) + popcount(c & third[i])
                    )
    return counts
