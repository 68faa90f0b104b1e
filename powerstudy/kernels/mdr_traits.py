"""The search of QMDR and GMDR, where each person has a value of their own.

Sums of `values` must be exact, so that sets which divide people alike tie exactly.
"""

import numpy as np

from powerstudy.kernels.cell_sums import sort_people, span, start_cell, take_level
from powerstudy.kernels.compiler import inlined, kernel
from powerstudy.kernels.subsets import advance, offer
from powerstudy.kernels.vectors import (
    LANES,
    aligned_zeros,
    broadcast,
    filled,
    load,
    store,
    where_greater,
)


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
    groups, folds = len(training), len(best)
    columns = np.zeros(len(prefix) + 1, np.int64)
    scratch = aligned_zeros(4 * groups * LANES, values.dtype)
    high = aligned_zeros(2 * folds * LANES, values.dtype)
    for _ in range(prefixes):
        after = 0
        for place in range(len(prefix)):
            columns[place], after = prefix[place], prefix[place] + 1
        people, bounds, sums = sort_people(genotypes, levels, prefix, values, fold, groups)
        for block in range(after // LANES, len(blocks)):
            start, stop, depth = span(levels, block, after)
            for run in range(0, len(sums), groups):
                if bounds[run] < bounds[run + groups]:
                    start_cell(bounds, sums, run, groups, scratch)
                    for level in range(depth):
                        both = take_level(
                            blocks, block, values, people, bounds, run, level, depth, scratch
                        )
                        _add_if_high(both, scratch, training, centred, ties_high, high)
            _offer_block(high, training, centred, start, stop, columns, best, winners)
        advance(prefix)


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
