"""The restricted partitioning method: merge cells until all groups differ by Games and Howell."""

import math

import numpy as np

from powerstudy.kernels.compiler import inlined, kernel

_ROUNDING = 1e-12


@kernel
def merge_cells(
    tables: np.ndarray, squares: np.ndarray, log_critical: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each table's sum of squares between its final groups, and the group of each cell.

    Args:
        tables: Sets × cells × (people, sum of the trait).
        squares: The same for the squared trait.
        log_critical: Groups × evenly spaced 1/df from 0 to 1; the studentized range's quantile.

    A group is named by its first cell. Empty cells get -1.
    """
    cells = tables.shape[1]
    between, groups = np.zeros(len(tables)), np.zeros((len(tables), cells), np.int64)
    names, moments = np.zeros(cells, np.int64), np.zeros((cells, 3))  # people, mean, squares within
    for row in range(len(tables)):
        count, everyone, whole = 0, 0.0, 0.0
        for cell in range(cells):
            people, total = tables[row, cell, 0], tables[row, cell, 1]
            groups[row, cell] = cell if people else -1
            if people:
                within = squares[row, cell, 1] - total * total / people
                within *= within > _ROUNDING * squares[row, cell, 1]
                moments[cell, 0], moments[cell, 1], moments[cell, 2] = (
                    people,
                    total / people,
                    within,
                )
                names[count], count = cell, count + 1
                everyone, whole = everyone + people, whole + total
        while count > 1:
            first, second = _closest_alike(moments, names, count, log_critical)
            if first < 0:
                break
            _pool(moments, names[first], names[second])
            for cell in range(cells):
                if groups[row, cell] == names[second]:
                    groups[row, cell] = names[first]
            count -= 1
            for place in range(second, count):
                names[place] = names[place + 1]
        for name in names[: count if count > 1 else 0]:
            between[row] += moments[name, 0] * (moments[name, 1] - whole / everyone) ** 2
    return between, groups


@inlined
def _closest_alike(
    moments: np.ndarray, names: np.ndarray, count: int, log_critical: np.ndarray
) -> tuple[int, int]:
    """The places of the two closest groups that do not differ significantly, or -1."""
    smallest, pair = np.inf, (-1, -1)
    for first in range(count):
        for second in range(first + 1, count):
            one, other = names[first], names[second]
            gap = abs(moments[one, 1] - moments[other, 1])
            if gap < smallest * (1 - _ROUNDING) and _alike(
                moments, one, other, log_critical[count]
            ):
                smallest, pair = gap, (first, second)
    return pair


@inlined
def _alike(moments: np.ndarray, one: int, other: int, log_critical: np.ndarray) -> bool:
    m, n = moments[one, 0], moments[other, 0]
    gap = abs(moments[one, 1] - moments[other, 1])
    if m == 1 or n == 1 or gap <= _ROUNDING * abs(moments[one, 1]):
        return True
    u, v = moments[one, 2] / (m * (m - 1)), moments[other, 2] / (n * (n - 1))
    if u + v == 0:
        return False
    place = (len(log_critical) - 1) * (u * u / (m - 1) + v * v / (n - 1)) / (u + v) ** 2
    below = min(int(place), len(log_critical) - 2)
    limit = log_critical[below] + (place - below) * (log_critical[below + 1] - log_critical[below])
    return 2 * gap * gap < (u + v) * math.exp(2 * limit)


@inlined
def _pool(moments: np.ndarray, one: int, other: int) -> None:
    share = moments[other, 0] / (moments[one, 0] + moments[other, 0])
    gap = moments[other, 1] - moments[one, 1]
    moments[one, 2] += moments[other, 2] + gap * gap * moments[one, 0] * share
    moments[one, 1] += gap * share
    moments[one, 0] += moments[other, 0]
