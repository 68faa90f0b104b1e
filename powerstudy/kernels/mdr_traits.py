"""The search of QMDR and GMDR, where each person has a value of their own.

A set is a prefix and one later column. People are sorted by the prefix's cell and by fold; each
vector lane then holds another later column and sums its values in a register. Sums of `values`
must be exact, so that sets which divide people alike tie exactly.
"""

import numpy as np

from powerstudy.kernels.cells import cell_numbers, count_cells
from powerstudy.kernels.compiler import kernel
from powerstudy.kernels.subsets import advance, offer
from powerstudy.kernels.vectors import (
    LANES,
    aligned_zeros,
    broadcast,
    filled,
    inlined,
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
def search(
    genotypes: np.ndarray,
    blocks: np.ndarray,
    values: np.ndarray,
    fold: np.ndarray,
    training: np.ndarray,
    centred: bool,
    ties_high: bool,
    levels: np.ndarray,
    prefix: np.ndarray,
    prefixes: int,
    best: np.ndarray,
    winners: np.ndarray,
) -> None:
    """Offer each fold every set that extends `prefix` or one of the next, `prefixes` in all.

    `training` is groups × (people, sum of values) outside each group, of which the first
    `len(best)` are folds. If `centred`, a cell is high when its mean is above the training mean,
    and the score rises with the t statistic. If not, it is the sum over the cells of positive sum.
    """
    factors, groups, folds = len(levels), len(training), len(best)
    columns = np.zeros(len(prefix) + 1, np.int64)
    scratch = aligned_zeros(4 * groups * LANES, values.dtype)
    high = aligned_zeros(2 * folds * LANES, values.dtype)
    for _ in range(prefixes):
        after = 0
        for place in range(len(prefix)):
            columns[place], after = prefix[place], prefix[place] + 1
        people, bounds, sums = _sort(genotypes, levels, prefix, values, fold, groups)
        for block in range(after // LANES, len(blocks)):
            start, stop = max(after, block * LANES), min(factors, (block + 1) * LANES)
            depth = 0
            for column in range(start, stop):
                depth = max(depth, levels[column])
            for run in range(0, len(sums), groups):
                if bounds[run] < bounds[run + groups]:
                    _start_cell(bounds, sums, run, groups, scratch)
                    for level in range(depth):
                        both = _take_level(
                            blocks, block, values, people, bounds, run, level, depth, scratch
                        )
                        _add_if_high(both, scratch, training, centred, ties_high, high)
            _offer_block(high, training, centred, start, stop, columns, best, winners)
        advance(prefix)


@kernel
def _sort(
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
def _start_cell(
    bounds: np.ndarray, sums: np.ndarray, run: int, groups: int, scratch: np.ndarray
) -> None:
    """For each group, `scratch` holds the people and the sum left in the cell, then last taken."""
    for group in range(groups):
        people = bounds[run + group + 1] - bounds[run + group]
        store(scratch, 4 * group * LANES, filled(scratch, people))
        store(scratch, (4 * group + 1) * LANES, broadcast(sums, run + group))


@inlined
def _take_level(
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


@inlined
def _add_if_high(
    both: tuple,
    scratch: np.ndarray,
    training: np.ndarray,
    centred: bool,
    ties_high: bool,
    high: np.ndarray,
) -> None:
    """Add the level last taken to the people and the sum of each fold in which it is high."""
    zero, limit = filled(high, 0), filled(high, -1e-300 if ties_high else 0.0)
    for fold in range(len(high) // (2 * LANES)):
        people = both[0] - load(scratch, (4 * fold + 2) * LANES)
        excess = total = both[1] - load(scratch, (4 * fold + 3) * LANES)
        if centred:
            excess = total * broadcast(training, 2 * fold)
            excess -= people * broadcast(training, 2 * fold + 1)
        at = 2 * fold * LANES
        store(high, at, load(high, at) + where_greater(excess, limit, people, zero))
        store(high, at + LANES, load(high, at + LANES) + where_greater(excess, limit, total, zero))


@inlined
def _offer_block(
    high: np.ndarray,
    training: np.ndarray,
    centred: bool,
    start: int,
    stop: int,
    columns: np.ndarray,
    best: np.ndarray,
    winners: np.ndarray,
) -> None:
    """Score and offer the sets that end in columns `start` to `stop`, and clear `high`."""
    for fold in range(len(best)):
        everyone, whole, at = training[fold, 0], training[fold, 1], 2 * fold * LANES
        for column in range(start, stop):
            people, score = high[at + column % LANES], high[at + LANES + column % LANES]
            if centred:
                excess = score * everyone - people * whole
                score = excess * excess / max(people * (everyone - people), 1.0)
            if score >= best[fold]:
                columns[-1] = column
                offer(best, winners, fold, score, columns)
        store(high, at, filled(high, 0))
        store(high, at + LANES, filled(high, 0))
