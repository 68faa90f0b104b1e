"""Choose markers one by one, each for what it adds to those already chosen."""

import numpy as np

from powerstudy.kernels.bits import popcount
from powerstudy.kernels.compiler import kernel

_EXPLAINED = 1e-8  # a marker with less variance left is a combination of the chosen ones


@kernel
def choose_conditionally(
    z: np.ndarray, planes: np.ndarray, values: np.ndarray, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """Greedily take the marker whose squared statistic, given those taken, is largest.

    Args:
        z: The signed statistic of each marker; NaN keeps a marker out.
        planes: Levels × words × markers.
        values: Levels × markers, centred and scaled so that their products sum to correlations.
        steps: The most markers to take.

    Returns:
        The markers taken, and each marker's squared statistic on entry or after the last step.
    """
    markers = len(z)
    left, variance, gains = z.copy(), np.ones(markers), np.zeros(markers)
    # Rows of the correlation matrix's Cholesky factor, made only for the markers taken.
    factor, shared = np.zeros((steps, markers)), np.zeros(markers, np.int64)
    taken, entry = np.empty(steps, np.int64), np.empty(steps)
    count = 0
    while True:
        best = 0
        for j in range(markers):
            gain = left[j] ** 2 / variance[j]
            gains[j] = gain if gain > 0 and variance[j] > _EXPLAINED else 0.0
            best = j if gains[j] > gains[best] else best
        if count == steps or gains[best] == 0:
            break
        taken[count], entry[count] = best, gains[best]
        row = factor[count]
        _correlate(planes, values, best, shared, row)
        for step in range(count):
            weight = factor[step, best]
            for j in range(markers):
                row[j] -= weight * factor[step, j]
        scale = 1 / np.sqrt(variance[best])
        surprise = left[best] * scale
        for j in range(markers):
            row[j] *= scale
            left[j] -= row[j] * surprise
            variance[j] -= row[j] ** 2
        variance[best] = 0
        count += 1
    for step in range(count):
        gains[taken[step]] = entry[step]
    return taken[:count], gains


@kernel
def _correlate(
    planes: np.ndarray, values: np.ndarray, marker: int, shared: np.ndarray, row: np.ndarray
) -> None:
    levels, words, markers = planes.shape
    for own in range(levels):
        weight = values[own, marker]
        for level in range(levels if weight else 0):
            for word in range(words):
                bits = planes[own, word, marker]
                for j in range(markers):
                    shared[j] += popcount(bits & planes[level, word, j])
            for j in range(markers):
                row[j] += weight * values[level, j] * shared[j]
                shared[j] = 0
