"""The number of people, and the sum of a value of theirs, in the cells of many sets.

A set is a prefix and one later column. People are sorted by the prefix's cell and by group, such as
their fold; each vector lane then holds another later column and sums in a register.
"""

import numpy as np

from powerstudy.kernels.cells import cell_numbers, count_cells
from powerstudy.kernels.compiler import inlined, kernel
from powerstudy.kernels.subsets import advance
from powerstudy.kernels.vectors import (
    LANES,
    aligned_zeros,
    broadcast,
    filled,
    load,
    store,
    where_greater,
)


def in_blocks(genotypes: np.ndarray) -> np.ndarray:
    """Return blocks × people × `LANES` columns."""
    people, factors = genotypes.shape
    padded = np.zeros((people, -(-factors // LANES) * LANES), np.int8)
    padded[:, :factors] = genotypes
    return np.ascontiguousarray(padded.reshape(people, -1, LANES).swapaxes(0, 1))


@kernel
def tabulate(
    genotypes: np.ndarray,
    blocks: np.ndarray,
    values: np.ndarray,
    levels: np.ndarray,
    prefix: np.ndarray,
    prefixes: int,
    cells: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the sets that extend the next `prefixes`, and sets × cells × (people, sum).

    Cells are numbered as in `kernels.cells`; any further ones are empty. `prefix` moves on.
    """
    sets = np.zeros((prefixes * len(levels), len(prefix) + 1), np.int64)
    tables, count = np.zeros((len(sets), cells, 2)), 0
    scratch, together = aligned_zeros(4 * LANES, values.dtype), np.zeros(len(values), np.int64)
    for _ in range(prefixes):
        after = prefix[-1] + 1 if len(prefix) else 0
        people, bounds, sums = sort_people(genotypes, levels, prefix, values, together, 1)
        for block in range(after // LANES, len(blocks)):
            start, stop, depth = span(levels, block, after)
            for run in range(len(sums)):
                start_cell(bounds, sums, run, 1, scratch)
                for level in range(depth):
                    take_level(blocks, block, values, people, bounds, run, level, depth, scratch)
                    for column in range(start, stop):
                        if level < levels[column]:
                            row, cell = count + column - after, run * levels[column] + level
                            tables[row, cell, 0] = scratch[2 * LANES + column % LANES]
                            tables[row, cell, 1] = scratch[3 * LANES + column % LANES]
        for column in range(after, len(levels)):
            for place in range(len(prefix)):
                sets[count, place] = prefix[place]
            sets[count, -1] = column
            count += 1
        advance(prefix)
    return sets[:count], tables[:count]


@inlined
def span(levels: np.ndarray, block: int, after: int) -> tuple[int, int, int]:
    """Return where a block's columns from `after` on start and stop, and their most levels."""
    start, stop, depth = max(after, block * LANES), min(len(levels), (block + 1) * LANES), 0
    for column in range(start, stop):
        depth = max(depth, levels[column])
    return start, stop, depth


@kernel
def sort_people(
    genotypes: np.ndarray,
    levels: np.ndarray,
    prefix: np.ndarray,
    values: np.ndarray,
    fold: np.ndarray,
    groups: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return people in runs of one cell and group, the bounds of the runs, and their sums."""
    run = cell_numbers(genotypes, levels, prefix)
    sums = np.zeros(count_cells(levels, prefix) * groups)
    people, bounds = np.zeros(len(run), np.int64), np.zeros(len(sums) + 1, np.int64)
    for person in range(len(run)):
        run[person] = run[person] * groups + fold[person]
        bounds[run[person]] += 1
        sums[run[person]] += values[person]
    for index in range(len(sums)):
        bounds[index + 1] += bounds[index]
    for person in range(len(run)):
        bounds[run[person]] -= 1
        people[bounds[run[person]]] = person
    return people, bounds, sums


@inlined
def start_cell(
    bounds: np.ndarray, sums: np.ndarray, run: int, groups: int, scratch: np.ndarray
) -> None:
    """For each group, `scratch` holds the people and the sum left in the cell, then last taken."""
    for group in range(groups):
        people = bounds[run + group + 1] - bounds[run + group]
        store(scratch, 4 * group * LANES, filled(scratch, people))
        store(scratch, (4 * group + 1) * LANES, broadcast(sums, run + group))


@inlined
def take_level(
    blocks: np.ndarray,
    block: int,
    values: np.ndarray,
    people: np.ndarray,
    bounds: np.ndarray,
    run: int,
    level: int,
    depth: int,
    scratch: np.ndarray,
) -> tuple:
    """Take the lowest level left out of each group; return its people and sum over all groups."""
    zero, one, limit = filled(values, 0), filled(values, 1), filled(blocks, level)
    all_people = all_sum = zero
    for group in range(len(scratch) // (4 * LANES)):
        above = above_sum = zero
        if level + 1 < depth:
            for seat in range(np.uint64(bounds[run + group]), np.uint64(bounds[run + group + 1])):
                person = people[seat]
                calls = load(blocks, (block * len(values) + person) * LANES)
                above = where_greater(calls, limit, above + one, above)
                above_sum = where_greater(
                    calls, limit, above_sum + broadcast(values, person), above_sum
                )
        at = 4 * group * LANES
        taken, taken_sum = load(scratch, at) - above, load(scratch, at + LANES) - above_sum
        store(scratch, at, above)
        store(scratch, at + LANES, above_sum)
        store(scratch, at + 2 * LANES, taken)
        store(scratch, at + 3 * LANES, taken_sum)
        all_people += taken
        all_sum += taken_sum
    return all_people, all_sum
