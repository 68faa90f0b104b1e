"""MB-MDR's Wald tests: of each cell against the rest, then of the high cells and of the low.

A table is cells × (people, sum of the outcome). `squares` is a trait's sum of squares about its
mean, and negative for cases and controls. If `odds` is not empty, it holds each person's odds of
being a case before genotype is known, and `cell` their cell.
"""

import math

import numpy as np

from powerstudy.kernels.compiler import inlined, kernel


@kernel
def wald_statistics(
    tables: np.ndarray, squares: float, critical: float, cell: np.ndarray, odds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each table's statistic, and its cells' labels: high 1, low -1, or 0.

    A cell is labelled when its squared Wald statistic reaches `critical`.
    """
    statistics, labels = np.zeros(len(tables)), np.zeros(tables.shape[:2], np.int64)
    inside = np.zeros(tables.shape[1], np.bool_)
    for row in range(len(tables)):
        table, everyone, whole = tables[row], 0.0, 0.0
        for index in range(len(table)):
            everyone += table[index, 0]
            whole += table[index, 1]
        # The tests of single cells come first; the last two are of all low and all high cells.
        for test in range(len(table) + 2):
            people = total = 0.0
            side = 2 * (test - len(table)) - 1
            first, stop = (test, test + 1) if test < len(table) else (0, len(table))
            for index in range(first, stop):
                inside[index] = test < len(table) or labels[row, index] == side
                people += table[index, 0] * inside[index]
                total += table[index, 1] * inside[index]
            if 0 < people < everyone:
                if squares >= 0:
                    signed = _linear(people, total, everyone, whole, squares)
                else:
                    signed = _logistic(people, total, everyone, whole, inside, cell, odds)
                if test >= len(table):
                    statistics[row] = max(statistics[row], abs(signed))
                elif abs(signed) >= critical:
                    labels[row, test] = 1 if signed > 0 else -1
            for index in range(first, stop):
                inside[index] = False
    return statistics, labels


@inlined
def _linear(people: float, total: float, everyone: float, whole: float, squares: float) -> float:
    """The squared t statistic of a group against the rest, with the sign of the difference."""
    excess = total - people * whole / everyone
    between = excess * excess * everyone / (people * (everyone - people))
    within = max(squares - between, 1e-12 * squares)  # keeps a perfect fit finite
    return math.copysign(between * (everyone - 2) / within, excess) if within else 0.0


@inlined
def _logistic(
    people: float,
    cases: float,
    everyone: float,
    all_cases: float,
    inside: np.ndarray,
    cell: np.ndarray,
    odds: np.ndarray,
) -> float:
    """The same for a log odds ratio. A table with a zero gains half a person in each place."""
    a, b, c = cases, people - cases, all_cases - cases
    d = everyone - people - c
    if a * b * c * d == 0:
        a, b, c, d = a + 0.5, b + 0.5, c + 0.5, d + 0.5
    if len(odds):
        within, within_variance = _shift(a, b, True, inside, cell, odds)
        without, without_variance = _shift(c, d, False, inside, cell, odds)
        slope, variance = within - without, within_variance + without_variance
    else:
        slope, variance = math.log(a * d / (b * c)), (a + b) / (a * b) + (c + d) / (c * d)
    return slope * abs(slope) / variance


@inlined
def _shift(
    cases: float,
    controls: float,
    side: bool,
    inside: np.ndarray,
    cell: np.ndarray,
    odds: np.ndarray,
) -> tuple[float, float]:
    """Fit what one side adds to its people's log-odds, by Newton's method; give its variance."""
    shift, low, high, information = 0.0, -80.0, 80.0, 0.0
    for _ in range(100):
        factor, people, expected, information = math.exp(shift), 0.0, 0.0, 0.0
        for person in range(len(odds)):
            member, well = inside[cell[person]] == side, 1 / (1 + factor * odds[person])
            people += member
            expected += member * (1 - well)
            information += member * (1 - well) * well
        scale = (cases + controls) / people  # above 1 if half people were added
        information *= scale
        step = (cases - scale * expected) / max(information, 1e-300)
        if abs(step) < 1e-7:
            break
        low, high = (shift, high) if step > 0 else (low, shift)
        shift = shift + step if low < shift + step < high else (low + high) / 2
    return shift, 1 / information
