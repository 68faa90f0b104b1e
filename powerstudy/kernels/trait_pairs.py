"""Linear regression of a trait on two allele counts and their product, one pair in each lane.

The normal equations are sums over people. Each column's sums over everyone are kept, so a pair
needs only the people whose first call is not zero, and those whose second call is missing.
"""

from typing import Any, NamedTuple

import numpy as np

from powerstudy.dataset import MAX_LEVELS
from powerstudy.kernels.compiler import inlined, kernel
from powerstudy.kernels.lane_fits import eliminate
from powerstudy.kernels.vectors import (
    LANES,
    aligned_zeros,
    filled,
    load,
    maximum,
    store,
    where_greater,
    widen,
)


class Trait(NamedTuple):
    """The data of a scan.

    Attributes:
        calls: People × factors, with `LANES` spare columns. A missing call has a dose of zero.
        values: Variables × people: ones, the covariates, the trait.
        moments: The sums of the products of these variables.
        totals: By factor, the sums of each variable times the dose, then of the squared dose.
        missing: The people who lack each factor's call, one factor after another.
        missing_starts: Where each factor's part begins.
    """

    calls: np.ndarray
    values: np.ndarray
    moments: np.ndarray
    totals: np.ndarray
    missing: np.ndarray
    missing_starts: np.ndarray


def make_trait(calls: np.ndarray, base: np.ndarray, trait: np.ndarray) -> Trait:
    """Prepare a scan. `base` is people × (ones, covariates)."""
    values = np.ascontiguousarray(np.vstack([base.T, trait / max(np.abs(trait).max(), 1e-300)]))
    factors, missing = np.divmod(np.flatnonzero(calls.T < 0), len(calls))
    starts = np.searchsorted(factors, np.arange(calls.shape[1] + 1))
    totals = _totals(calls, values, np.arange(len(calls)))
    return Trait(calls, values, values @ values.T, totals, missing, starts)


@kernel
def trait_statistics(trait: Trait, runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the product's squared t for each pair of the runs, and its residual df."""
    calls, values, moments, totals, missing, missing_starts = trait
    y, count = len(values) - 1, 0
    for run in runs:
        count += run[2] - run[1]
    statistics, spare = np.empty(count + LANES), np.empty(count + LANES)
    # The columns are the variables, then the first dose, the second dose and their product.
    one, two, both = y + 1, y + 2, y + 3
    sums = aligned_zeros((y + 4) ** 2 * LANES, np.float64).reshape(y + 4, y + 4, LANES)
    matrix = aligned_zeros((y + 3) ** 2 * LANES, np.float64).reshape(y + 3, y + 3, LANES)
    vector, part = np.empty((y + 3, LANES)), np.empty((y + 2, LANES))
    groups, sizes = (
        np.empty((MAX_LEVELS + 1, len(calls)), np.int64),
        np.empty(MAX_LEVELS + 1, np.int64),
    )
    shared, done = np.empty((y + 2, y + 2)), 0
    for run in runs:
        first = run[0]
        for group in range(len(sizes)):
            sizes[group] = 0
        for person in range(len(calls)):
            group = calls[person, first] + 1
            groups[group, sizes[group]] = person
            sizes[group] += 1
        for j in range(one + 1):
            for k in range(j + 1):
                shared[j, k] = moments[j, k] if j < one else totals[k, first]
        for person in groups[0, : sizes[0]]:
            for j in range(one):
                for k in range(j + 1):
                    shared[j, k] -= values[j, person] * values[k, person]
        for start in range(run[1], run[2], LANES):
            for j in range(both + 1):
                for k in range(j + 1):
                    value = filled(sums, shared[j, k] if j <= one else 0.0)
                    if j == two and k != one:
                        value = load(totals, min(k, one) * totals.shape[1] + start)
                    _put(sums, j, k, value)
            for level in range(-1, MAX_LEVELS):
                if level != 0 and sizes[level + 1]:
                    _sum_doses(calls, start, values, groups[level + 1, : sizes[level + 1]], part)
                    _add_group(sums, part, level)
            for lane in range(LANES):
                for person in missing[
                    missing_starts[start + lane] : missing_starts[start + lane + 1]
                ]:
                    dose = calls[person, first]
                    for j in range(one + 1 if dose >= 0 else 0):
                        weight = values[j, person] if j < one else dose
                        for k in range(j + 1):
                            sums[j, k, lane] -= weight * (values[k, person] if k < one else dose)
            statistic, df = _squared_t(sums, matrix, vector)
            store(statistics, done + start - run[1], statistic)
            store(spare, done + start - run[1], df)
        done += run[2] - run[1]
    return statistics[:count], spare[:count]


@kernel
def _totals(calls: np.ndarray, values: np.ndarray, everyone: np.ndarray) -> np.ndarray:
    totals, part = np.empty((len(values) + 1, calls.shape[1])), np.empty((len(values) + 1, LANES))
    for start in range(0, calls.shape[1], LANES):
        _sum_doses(calls, start, values, everyone, part)
        for j in range(len(part)):
            store(totals, j * calls.shape[1] + start, load(part, j * LANES))
    return totals


@inlined
def _sum_doses(
    calls: np.ndarray, start: int, values: np.ndarray, people: np.ndarray, part: np.ndarray
) -> None:
    """For some people, sum each variable times the dose, then the squared dose, into `part`."""
    for j in range(1, len(values)):
        plain = squared = weighted = filled(part, 0)
        for person in people:
            dose = widen(
                maximum(load(calls, person * calls.shape[1] + start), filled(calls, 0)), part
            )
            plain += dose
            squared += dose * dose
            weighted += dose * values[j, np.uint64(person)]
        store(part, 0, plain)
        store(part, j * LANES, weighted)
        store(part, len(values) * LANES, squared)


@inlined
def _add_group(sums: np.ndarray, part: np.ndarray, level: int) -> None:
    """Allow for the people with this level of the first factor, or without a call for it."""
    one, two, both = len(sums) - 3, len(sums) - 2, len(sums) - 1
    row = two if level < 0 else both
    for k in range(one + 1):
        column = two if k == one else k
        _put(sums, row, column, _get(sums, row, column) + level * load(part, k * LANES))
    if level > 0:
        plain, squared = load(part, 0), load(part, one * LANES)
        _put(sums, two, one, _get(sums, two, one) + level * plain)
        _put(sums, both, one, _get(sums, both, one) + level * level * plain)
        _put(sums, both, both, _get(sums, both, both) + level * level * squared)


@inlined
def _squared_t(sums: np.ndarray, matrix: np.ndarray, vector: np.ndarray) -> tuple[Any, Any]:
    """Regress the trait's column of `sums` on the others, and test the last."""
    size, y, zero = len(matrix), len(sums) - 4, filled(sums, 0)
    for j in range(size):
        row = j + (j >= y)
        store(vector, j * LANES, _get(sums, max(row, y), min(row, y)))
        for k in range(j + 1):
            _put(matrix, j, k, _get(sums, row, k + (k >= y)))
    total = _get(sums, y, y)
    unexplained = total - eliminate(matrix, vector, size)
    spare = _get(sums, 0, 0)
    for j in range(size):
        spare = where_greater(_get(matrix, j, j), zero, spare - 1.0, spare)
    score = load(vector, (size - 1) * LANES)
    # Rounding hides any smaller residual, and a perfect fit is to stay finite.
    variance = maximum(unexplained, 1e-12 * total + 1e-20) / spare
    explained = score * score * _get(matrix, size - 1, size - 1)
    return where_greater(spare, zero, explained / variance, zero), spare


@inlined
def _get(matrix: np.ndarray, row: int, column: int) -> Any:
    return load(matrix, (row * len(matrix) + column) * LANES)


@inlined
def _put(matrix: np.ndarray, row: int, column: int, value: Any) -> None:
    store(matrix, (row * len(matrix) + column) * LANES, value)
