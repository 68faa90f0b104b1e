"""Case-control tables of many sets of factors, counted from bit planes with one set in each lane.

A run is the sets that share all their factors but the last, which goes through consecutive
columns. It is one row of integers: the shared columns, then the start and stop of the last.
"""

import numpy as np

from powerstudy.kernels import bits
from powerstudy.kernels.compiler import kernel
from powerstudy.kernels.vector_math import narrow
from powerstudy.kernels.vectors import LANES, broadcast, filled, load, popcount, store


@kernel
def list_sets(runs: np.ndarray) -> np.ndarray:
    """Return the columns of each set of the runs, as order × sets."""
    order, count = runs.shape[1] - 1, 0
    for run in runs:
        count += run[-1] - run[-2]
    sets, done = np.empty((order, count), np.int64), 0
    for run in runs:
        length = run[-1] - run[-2]
        for place in range(order):
            columns, first, step = sets[place, done:], run[place], np.int64(place == order - 1)
            for member in range(length):
                columns[member] = first + step * member
        done += length
    return sets


@kernel
def count_tables(
    planes: np.ndarray,
    everyone: np.ndarray,
    control_words: int,
    complete: bool,
    levels: np.ndarray,
    runs: np.ndarray,
    tables: np.ndarray,
) -> None:
    """Count the people with all the calls of each set into `tables[class, cell, set]`.

    Args:
        planes: int64, levels × words × columns, with `LANES` spare columns.
        everyone: A plane with the bit of every person set.
        control_words: The words that hold controls; those of cases follow.
        complete: Whether no call is missing, so that one level follows from the others.
        levels: Of the factor at each place of a set. The last varies fastest among the cells.
        runs: The sets.
        tables: int32, with room for `LANES` more sets.
    """
    _, words, width = planes.shape
    _, cells, room = tables.shape
    last = levels[-1]
    groups = cells // last
    masks = np.zeros((groups + 2, words), np.int64)
    sizes = np.zeros((2, groups), np.int32)
    done = 0
    for run in runs:
        _fill_masks(planes, everyone, levels, run, masks)
        start, stop = run[-2], run[-1]
        for status in range(2):
            low, high = (control_words, words) if status else (0, control_words)
            for group in range(groups):
                size = 0
                for word in masks[group, low:high]:
                    size += bits.popcount(word)
                sizes[status, group] = size
            for column in range(start, stop, LANES):
                corner = status * cells * room + done + column - start
                for level in range(np.int64(complete), last):
                    # Three groups at a time share each load of the planes.
                    for group in range(0, groups, 3):
                        one = two = three = filled(planes, 0)
                        for word in range(low, high):
                            calls = load(planes, (level * words + word) * width + column)
                            mask = group * words + word
                            one += popcount(calls & broadcast(masks, mask))
                            two += popcount(calls & broadcast(masks, mask + words))
                            three += popcount(calls & broadcast(masks, mask + 2 * words))
                        place = corner + (group * last + level) * room
                        store(tables, place, narrow(one, tables))
                        if group + 1 < groups:
                            store(tables, place + last * room, narrow(two, tables))
                        if group + 2 < groups:
                            store(tables, place + 2 * last * room, narrow(three, tables))
                for group in range(groups if complete else 0):
                    place, rest = corner + group * last * room, filled(sizes, sizes[status, group])
                    for level in range(1, last):
                        rest -= load(tables, place + level * room)
                    store(tables, place, rest)
        done += stop - start


@kernel
def _fill_masks(
    planes: np.ndarray, everyone: np.ndarray, levels: np.ndarray, run: np.ndarray, masks: np.ndarray
) -> None:
    """Make one plane for each group: a combination of levels of the run's shared factors."""
    for word in range(len(everyone)):
        masks[0, word] = everyone[word]
        groups = 1
        for place in range(len(levels) - 1):
            for group in range(groups - 1, -1, -1):
                members = masks[group, word]
                for level in range(levels[place]):
                    calls = planes[level, word, run[place]]
                    masks[group * levels[place] + level, word] = members & calls
            groups *= levels[place]
