"""Exact tests of one SNP. They return log p, which never underflows.

Throughout, `factorials[n]` is log n!, and a table's weight is its unnormalised log probability.
"""

from math import exp, log, log1p

import numpy as np

from powerstudy.kernels.compiler import kernel

_TIE = 1e-7  # tables this close in probability are equally likely, as in R's fisher.test
_NEGLIGIBLE = 1e-13
_LIKELY = log(1e-6)  # for a table likelier than this, 1 - (the likelier tables) keeps its digits


@kernel
def fisher_log_p(tables: np.ndarray, factorials: np.ndarray) -> np.ndarray:
    """Sum the 2 × 3 tables that have the same margins as each of `tables` and are no likelier.

    With the cases of the last column fixed, the rest is a hypergeometric slice with one peak, so
    only the slices that rise above the observed table need walking.
    """
    result = np.empty(len(tables))
    for index in range(len(tables)):
        controls, cases = tables[index, 0], tables[index, 1]
        n0, n1, n2 = controls[0] + cases[0], controls[1] + cases[1], controls[2] + cases[2]
        drawn = cases[0] + cases[1] + cases[2]
        observed = _slice_weight(factorials, n0, n1, cases[0] + cases[1], cases[1])
        observed += _choose(factorials, n2, cases[2])
        log_observed = observed - _choose(factorials, n0 + n1 + n2, drawn)
        by_complement = log_observed > _LIKELY
        total = 0.0  # in units of the observed table's probability
        for last in range(max(0, drawn - n0 - n1), min(n2, drawn) + 1):
            left = drawn - last
            level = observed - _choose(factorials, n2, last)
            whole = _choose(factorials, n0 + n1, left) - level
            if by_complement:
                if whole > 0:
                    total += _above(factorials, n0, n1, left, level)
            elif whole > log(_NEGLIGIBLE):
                total += _below(factorials, n0, n1, left, level)
        if by_complement:
            result[index] = log1p(-total * exp(log_observed))
        else:
            result[index] = min(0.0, log_observed + log(total))
    return result


@kernel
def hardy_weinberg_log_p(counts: np.ndarray, factorials: np.ndarray, below: float) -> np.ndarray:
    """Sum the genotype counts that have each row's alleles and are no likelier than it.

    A row whose own probability exceeds `below` gets 0, without the sum.
    """
    result = np.empty(len(counts))
    for index in range(len(counts)):
        n0, n1, n2 = counts[index, 0], counts[index, 1], counts[index, 2]
        observed = n1 * log(2.0) - factorials[n0] - factorials[n1] - factorials[n2]
        people = n0 + n1 + n2
        everything = _choose(factorials, 2 * people, n1 + 2 * n2) - factorials[people]
        if exp(observed - everything) > below:
            result[index] = 0.0
            continue
        total = 0.0
        for shift in range(-(n1 // 2), min(n0, n2) + 1):
            mixed = n1 + 2 * shift
            weight = mixed * log(2.0) - factorials[n0 - shift] - factorials[mixed]
            weight -= factorials[n2 - shift] + observed
            if log(_NEGLIGIBLE) < weight <= _TIE:
                total += exp(weight)
        result[index] = min(0.0, observed - everything + log(total))
    return result


@kernel
def _choose(factorials: np.ndarray, n: int, k: int) -> float:
    return factorials[n] - factorials[k] - factorials[n - k]


@kernel
def _slice_weight(factorials: np.ndarray, n0: int, n1: int, drawn: int, k: int) -> float:
    return _choose(factorials, n1, k) + _choose(factorials, n0, drawn - k)


@kernel
def _peak(n0: int, n1: int, drawn: int) -> int:
    return (drawn + 1) * (n1 + 1) // (n0 + n1 + 2)


@kernel
def _walk(n0: int, n1: int, drawn: int, k: int, term: float, floor: float) -> float:
    """Sum a slice upwards from its `term` at `k`, while the terms stay above `floor`."""
    total = 0.0
    while term > floor:
        total += term
        term *= (n1 - k) * (drawn - k) / ((k + 1) * (n0 - drawn + k + 1))
        k += 1
    return total


@kernel
def _above(factorials: np.ndarray, n0: int, n1: int, drawn: int, level: float) -> float:
    """The part of a slice that is heavier than `level`, in units of it."""
    peak = _peak(n0, n1, drawn)
    height = exp(_slice_weight(factorials, n0, n1, drawn, peak) - level)
    if height <= 1 + _TIE:
        return 0.0
    upper = _walk(n0, n1, drawn, peak, height, 1 + _TIE)
    return upper + _walk(n1, n0, drawn, drawn - peak, height, 1 + _TIE) - height


@kernel
def _below(factorials: np.ndarray, n0: int, n1: int, drawn: int, level: float) -> float:
    """The part of a slice that is no heavier than `level`, in units of it."""
    peak = _peak(n0, n1, drawn)
    if _slice_weight(factorials, n0, n1, drawn, peak) <= level + _TIE:
        return exp(_choose(factorials, n0 + n1, drawn) - level)
    upper = _tail(factorials, n0, n1, drawn, peak, level)
    return upper + _tail(factorials, n1, n0, drawn, drawn - peak, level)


@kernel
def _tail(factorials: np.ndarray, n0: int, n1: int, drawn: int, peak: int, level: float) -> float:
    """Find by bisection where a slice falls to `level` beyond its peak, and sum from there."""
    end = min(n1, drawn) + 1
    heavy, light = peak, end
    while light - heavy > 1:
        middle = (heavy + light) // 2
        if _slice_weight(factorials, n0, n1, drawn, middle) > level + _TIE:
            heavy = middle
        else:
            light = middle
    if light == end:
        return 0.0
    first = exp(_slice_weight(factorials, n0, n1, drawn, light) - level)
    return _walk(n0, n1, drawn, light, first, _NEGLIGIBLE)
