"""The combinatorial partitioning method: the best way to divide a set's cells into groups.

A group is a bit mask over the occupied cells. The variance that a partition explains, in training
or held out, is a sum over its groups, so each group is scored once. Held out it explains no more
than in training, and in training no more than if its cells stood alone. That bound rules out whole
branches of the enumeration.
"""

import numpy as np

from powerstudy.kernels.cells import cell_numbers
from powerstudy.kernels.compiler import inlined, kernel

MAX_CELLS = 12
_BELL = np.array([1, 1, 2, 5, 15, 52, 203, 877, 4140, 21147, 115975, 678570, 4213597])
"""The number of partitions of 0, 1, 2, ... cells."""

# What is known of each group: its cells and people, the sum of their trait, the variance that it
# explains as one and as single cells, and held out (NaN until it is asked for).
_CELLS, _PEOPLE, _SUM, _POOLED, _APART, _HELD_OUT = range(6)


@kernel
def best_partitions(
    genotypes: np.ndarray,
    levels: np.ndarray,
    sets: np.ndarray,
    tables: np.ndarray,
    trait: np.ndarray,
    dealt: np.ndarray,
    folds: int,
    min_group: int,
    screen: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each set's best score, the group of each cell (-1 if none), and its partitions.

    Args:
        genotypes: As in a `Dataset`.
        levels: Likewise.
        sets: Sets × columns.
        tables: Sets × cells × (people, sum of `trait`).
        trait: With mean 0 and a sum of squares of 1.
        dealt: Repeats × the fold of each person.
        folds: Their number. With one, the score is the adjusted R²; otherwise the held-out R².
        min_group: The fewest people in a group.
        screen: The least adjusted R², not below 0.
    """
    cells = tables.shape[1]
    scores, counts = np.zeros(len(sets)), np.zeros(len(sets), np.int64)
    groups, occupied = np.zeros((len(sets), cells), np.int64), np.zeros(cells, np.int64)
    known, path = np.zeros((1 << cells, 6)), np.zeros((3, cells + 1), np.int64)
    by_fold, sums = np.zeros((cells + 2, 2, len(dealt) * folds)), np.zeros(cells + 1)
    for row in range(len(sets)):
        count, most = 0, 0.0
        for cell in range(cells):
            groups[row, cell] = -1
            if tables[row, cell, 0]:
                occupied[count], count = cell, count + 1
                most += tables[row, cell, 1] ** 2 / tables[row, cell, 0]
        if most < screen:
            counts[row] = _BELL[count] - 1
            continue
        _describe_groups(tables[row], occupied[:count], known)
        if folds > 1:
            _deal(cell_numbers(genotypes, levels, sets[row]), trait, dealt, folds, by_fold)
        scores[row], counts[row] = _enumerate(
            known,
            occupied[:count],
            by_fold,
            len(dealt) * (folds > 1),
            min_group,
            screen,
            path,
            sums,
        )
        for group in range(count if scores[row] > 0 else 0):
            for bit in range(count):
                if path[2, group] >> bit & 1:
                    groups[row, occupied[bit]] = group
    return scores, groups, counts


@inlined
def _describe_groups(table: np.ndarray, occupied: np.ndarray, known: np.ndarray) -> None:
    for bit in range(len(occupied)):
        people, total = table[occupied[bit], 0], table[occupied[bit], 1]
        for rest in range(1 << bit):
            group = rest | 1 << bit
            known[group, _CELLS] = known[rest, _CELLS] + 1
            known[group, _PEOPLE] = known[rest, _PEOPLE] + people
            known[group, _SUM] = known[rest, _SUM] + total
            known[group, _POOLED] = known[group, _SUM] ** 2 / known[group, _PEOPLE]
            known[group, _APART] = known[rest, _APART] + total * total / people
            known[group, _HELD_OUT] = np.nan


@inlined
def _deal(
    cell: np.ndarray, trait: np.ndarray, dealt: np.ndarray, folds: int, by_fold: np.ndarray
) -> None:
    """Fill cells × (people, sum) × every repeat's folds. The row before last is all cells'."""
    for row in range(len(by_fold)):
        for index in range(by_fold.shape[2]):
            by_fold[row, 0, index] = by_fold[row, 1, index] = 0.0
    for repeat in range(len(dealt)):
        for person in range(len(trait)):
            index = repeat * folds + dealt[repeat, person]
            by_fold[cell[person], 0, index] += 1
            by_fold[cell[person], 1, index] += trait[person]
    for row in range(len(by_fold) - 2):
        _add_row(by_fold, row, len(by_fold) - 2)


@inlined
def _add_row(by_fold: np.ndarray, source: int, target: int) -> None:
    for kind in range(2):
        for index in range(by_fold.shape[2]):
            by_fold[target, kind, index] += by_fold[source, kind, index]


@inlined
def _held_out(known: np.ndarray, group: int, occupied: np.ndarray, by_fold: np.ndarray) -> float:
    """The squared error that a group's training means save, summed over all repeats' folds."""
    if np.isnan(known[group, _HELD_OUT]):
        everyone, saved = known[(1 << len(occupied)) - 1, _PEOPLE], 0.0
        for bit in range(len(occupied)):
            if group >> bit & 1:
                _add_row(by_fold, occupied[bit], len(by_fold) - 1)
        for index in range(by_fold.shape[2]):
            people, total = by_fold[-1, 0, index], by_fold[-1, 1, index]
            by_fold[-1, 0, index] = by_fold[-1, 1, index] = 0.0
            if people < known[group, _PEOPLE]:
                mean = (known[group, _SUM] - total) / (known[group, _PEOPLE] - people)
            else:
                mean = -by_fold[-2, 1, index] / (everyone - by_fold[-2, 0, index])
            saved += mean * (2 * total - people * mean)
        known[group, _HELD_OUT] = saved
    return known[group, _HELD_OUT]


@inlined
def _enumerate(
    known: np.ndarray,
    occupied: np.ndarray,
    by_fold: np.ndarray,
    repeats: int,
    min_group: int,
    screen: float,
    path: np.ndarray,
    sums: np.ndarray,
) -> tuple[float, int]:
    """Visit partitions depth first; return the best score and how many were scored or ruled out.

    At each depth, `path` holds the cells left, the group taken from them, and the best partition's
    group. The group always holds the first cell left, so that no partition comes twice.
    """
    left, taken, winner = path[0], path[1], path[2]
    left[0] = taken[0] = (1 << len(occupied)) - 1
    everyone, best, count, depth = known[left[0], _PEOPLE], 0.0, -1, 0  # one group is no partition
    while depth >= 0:
        group, rest = taken[depth], left[depth] ^ taken[depth]
        explained = sums[depth + 1] = sums[depth] + known[group, _POOLED]
        spare = everyone - depth - 1 - (rest > 0)
        most = explained + known[rest, _APART]
        adjusted = 1 - (1 - most) * (everyone - 1) / spare if spare > 0 else -1.0
        hopeful = known[group, _PEOPLE] >= min_group and adjusted >= screen and most > best
        if hopeful and rest:
            depth += 1
            left[depth] = taken[depth] = rest
            continue
        count += _BELL[int(known[rest, _CELLS])]
        if hopeful and depth:
            score = 0.0 if repeats else adjusted
            for place in range(depth + 1 if repeats else 0):
                score += _held_out(known, taken[place], occupied, by_fold) / repeats
            if score > best:
                best = score
                for place in range(len(winner)):
                    winner[place] = taken[place] * (place <= depth)
        while depth >= 0 and taken[depth] == left[depth] & -left[depth]:
            depth -= 1
        if depth >= 0:
            first = left[depth] & -left[depth]
            taken[depth] = (taken[depth] - first - 1) & left[depth] | first
    return best, count
