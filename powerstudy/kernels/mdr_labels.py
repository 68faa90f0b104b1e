"""Labelling the cells of given sets as high (1), low (-1) or unclassified (0).

A cell is high when its people's `values` sum to more than zero or, if `centred`, when their mean is
above that of everyone in training. `tie` labels a cell on the threshold, and `empty` one with
nobody in training. Sums of `values` must be exact, as those of whole numbers are.
"""

import numpy as np

from powerstudy.kernels.cells import cell_numbers, count_cells
from powerstudy.kernels.compiler import kernel


@kernel
def label_cells(
    genotypes: np.ndarray,
    levels: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    centred: bool,
    tie: int,
    empty: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Train on everyone; return the label of each cell, and of each person."""
    cell, table = _tabulate(genotypes, levels, columns, values)
    labels, of_people = np.zeros(len(table)), np.zeros(len(cell))
    _label(table, centred, tie, empty, labels)
    for person in range(len(cell)):
        of_people[person] = labels[cell[person]]
    return labels, of_people


@kernel
def label_held_out(
    genotypes: np.ndarray,
    levels: np.ndarray,
    winners: np.ndarray,
    dealt: np.ndarray,
    values: np.ndarray,
    centred: bool,
    tie: int,
    empty: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Label each person by their fold's winner, trained on the other folds.

    `winners` is repeats × folds × columns, and `dealt` repeats × the fold of each person. Returns,
    in that shape, the labels, and the mean value in training of the high cells or of the rest.
    """
    labels, expected = np.zeros(dealt.shape), np.zeros(dealt.shape)
    for repeat in range(len(dealt)):
        rule, out = (centred, tie, empty), (labels[repeat], expected[repeat])
        _label_folds(genotypes, levels, winners[repeat], dealt[repeat], values, rule, *out)
    return labels, expected


@kernel
def _label_folds(
    genotypes: np.ndarray,
    levels: np.ndarray,
    winners: np.ndarray,
    fold: np.ndarray,
    values: np.ndarray,
    rule: tuple[bool, int, int],
    labels: np.ndarray,
    expected: np.ndarray,
) -> None:
    """Tabulate each distinct winner once; take each of its folds out, and put it back."""
    folds = len(winners)
    first, following = _chain(fold, folds)
    for leader in range(folds):
        if first[leader] < 0:
            continue
        cell, table = _tabulate(genotypes, levels, winners[leader], values)
        of_cells = np.zeros(len(table))
        for held_out in range(leader, folds):
            if not _same(winners, leader, held_out):
                continue
            person = first[held_out]
            while person >= 0:
                table[cell[person], 0] -= 1
                table[cell[person], 1] -= values[person]
                person = following[person]
            low, high = _label(table, *rule, of_cells)
            person, first[held_out] = first[held_out], -1
            while person >= 0:
                labels[person] = of_cells[cell[person]]
                expected[person] = high if labels[person] > 0 else low
                table[cell[person], 0] += 1
                table[cell[person], 1] += values[person]
                person = following[person]


@kernel
def _chain(fold: np.ndarray, folds: int) -> tuple[np.ndarray, np.ndarray]:
    """Link the people of each fold: the first, and who follows each, or -1."""
    first, following = np.zeros(folds, np.int64), np.zeros(len(fold), np.int64)
    for number in range(folds):
        first[number] = -1
    for person in range(len(fold)):
        following[person], first[fold[person]] = first[fold[person]], person
    return first, following


@kernel
def _same(winners: np.ndarray, one: int, other: int) -> bool:
    differences = 0
    for place in range(winners.shape[1]):
        differences += winners[one, place] != winners[other, place]
    return differences == 0


@kernel
def _tabulate(
    genotypes: np.ndarray, levels: np.ndarray, columns: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each person's cell, and cells × (people, sum of values)."""
    cell = cell_numbers(genotypes, levels, columns)
    table = np.zeros((count_cells(levels, columns), 2))
    for person in range(len(cell)):
        table[cell[person], 0] += 1
        table[cell[person], 1] += values[person]
    return cell, table


@kernel
def _label(
    table: np.ndarray, centred: bool, tie: int, empty: int, labels: np.ndarray
) -> tuple[float, float]:
    """Fill `labels`; return the mean value outside the high cells, and inside."""
    everyone = whole = high_people = high_sum = 0.0
    for cell in range(len(table)):
        everyone += table[cell, 0]
        whole += table[cell, 1]
    for cell in range(len(table)):
        people, total = table[cell, 0], table[cell, 1]
        excess = total * everyone - people * whole if centred else total
        label = (excess > 0) - (excess < 0) + (excess == 0) * (tie if people else empty)
        labels[cell] = label
        high_people += people * (label > 0)
        high_sum += total * (label > 0)
    mean, rest = whole / everyone, everyone - high_people
    low = (whole - high_sum) / rest if rest else mean
    return low, high_sum / high_people if high_people else mean
