"""MDR's search of cases and controls: the best set of one order in every training fold.

A case weighs +N₀ and a control -N₁, both divided by their common factor. A cell is then high risk
when its weight is positive, and the sum of the positive cells rises with balanced accuracy. All of
it is integer arithmetic.

People are bits, sorted by fold and class. A set is a prefix and one later column. Each vector lane
holds another prefix, and the later column is the same in all, so nothing is ever summed across
lanes, and the lanes are full whatever the numbers of people, folds and columns. Each person is
counted once: a training weight is the total less the fold's.
"""

import numpy as np

from powerstudy.kernels.compiler import kernel
from powerstudy.kernels.subsets import advance, offer
from powerstudy.kernels.vectors import (
    LANES,
    aligned_zeros,
    any_at_least,
    broadcast,
    filled,
    inlined,
    load,
    maximum,
    popcount,
    store,
    where_greater,
    widen,
)

_BLOCK = 32  # later columns whose running scores stay in the first-level cache


@kernel
def pack(
    genotypes: np.ndarray, outcome: np.ndarray, fold: np.ndarray, groups: int, depth: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return bit planes, (columns + 1) × `depth` levels × words, and where each group's words lie.

    The controls of group g fill words `bounds[2g]` to `bounds[2g + 1]`, and its cases those up to
    `bounds[2g + 2]`. In the extra column, everyone is at level 0.
    """
    people, factors = genotypes.shape
    seat, bounds = np.zeros(2 * groups, np.int64), np.zeros(2 * groups + 1, np.int64)
    for person in range(people):
        seat[2 * fold[person] + outcome[person]] += 1
    for part in range(2 * groups):
        bounds[part + 1] = bounds[part] + (seat[part] + 31) // 32
        seat[part] = 32 * bounds[part]
    seated = np.zeros(32 * bounds[-1], np.int64)  # from 1, so that 0 is an empty seat
    for person in range(people):
        part = 2 * fold[person] + outcome[person]
        seated[seat[part]] = person + 1
        seat[part] += 1
    planes = np.zeros((factors + 1, depth, bounds[-1]), np.int32)
    word = np.zeros(factors + 1, np.int32)
    for index in range(bounds[-1]):
        for level in range(depth):
            for bit in range(32):
                person, mark = seated[32 * index + bit] - 1, np.int32(1 << bit)
                if person < 0:
                    break
                for column in range(factors):
                    word[column] |= mark * (genotypes[person, column] == np.int8(level))
                word[factors] |= mark * (level == 0)
            for column in range(factors + 1):
                planes[column, level, index], word[column] = word[column], 0
    return planes, bounds


@kernel
def search(
    planes: np.ndarray,
    bounds: np.ndarray,
    weights: np.ndarray,
    levels: np.ndarray,
    prefix: np.ndarray,
    prefixes: int,
    best: np.ndarray,
    winners: np.ndarray,
) -> None:
    """Offer each fold every set that extends `prefix` or one of the next, `prefixes` in all.

    `weights` holds a control's and a case's, in an integer type wide enough for their sums. The
    first `len(best)` groups are folds; any others are never held out. `planes` has an odd depth.
    """
    factors, depth, words = len(levels), planes.shape[1], planes.shape[2]
    folds, groups, order = len(best), len(bounds) // 2, winners.shape[1]
    sets, radix = np.zeros((LANES, order), np.int64), np.zeros(order, np.int64)
    rows = np.zeros(order, np.int64)
    tile = aligned_zeros((order - 1) * depth * words * LANES, planes.dtype)
    cell = aligned_zeros(words * LANES, planes.dtype)
    ends = aligned_zeros(LANES, weights.dtype)
    scratch = aligned_zeros(4 * groups * LANES, weights.dtype)
    scores = aligned_zeros(_BLOCK * folds * LANES, weights.dtype)
    for done in range(0, prefixes, LANES):
        cells = _fill_tile(planes, levels, prefix, prefixes - done, sets, ends, radix, tile)
        for start in range(ends[0] + 1, factors, _BLOCK):
            stop = min(start + _BLOCK, factors)
            for _ in range(cells):
                if _enter_cell(planes, bounds, weights, tile, rows, cell, scratch):
                    for column in range(start, stop):
                        at = (column - start) * folds
                        _split_cell(
                            planes, bounds, weights, cell, scratch, column, levels[column], folds,
                            scores, at,
                        )  # fmt: skip
                _next_cell(rows, radix)
            _offer_block(scores, start, stop, ends, sets, best, winners)


@inlined
def _fill_tile(
    planes: np.ndarray,
    levels: np.ndarray,
    prefix: np.ndarray,
    left: int,
    sets: np.ndarray,
    ends: np.ndarray,
    radix: np.ndarray,
    tile: np.ndarray,
) -> int:
    """Give each lane the next prefix and its planes; return how many cells cover them all."""
    size = planes.shape[1] * planes.shape[2]
    flat = planes.reshape(-1)
    for lane in range(LANES):
        ends[lane] = -1
        for place in range(len(prefix)):
            column = sets[lane, place] = ends[lane] = prefix[place]
            radix[place] = max(levels[column], radix[place] if lane else 0)
            source, target = np.uint64(column * size), np.uint64(place * size * LANES + lane)
            for index in range(np.uint64(size)):
                tile[target + index * np.uint64(LANES)] = flat[source + index]
        if lane + 1 < left:  # spare lanes repeat the last prefix
            advance(prefix)
    cells = 1
    for place in range(len(prefix)):
        cells *= radix[place]
    return cells


@inlined
def _next_cell(rows: np.ndarray, radix: np.ndarray) -> None:
    """Count up the levels of the prefix like an odometer, which ends where it began."""
    for place in range(len(rows) - 1):
        rows[place] += 1
        if rows[place] < radix[place]:
            return
        rows[place] = 0


@inlined
def _enter_cell(
    planes: np.ndarray,
    bounds: np.ndarray,
    weights: np.ndarray,
    tile: np.ndarray,
    rows: np.ndarray,
    cell: np.ndarray,
    scratch: np.ndarray,
) -> bool:
    """Find the people of a prefix's cell and its training weights; return whether there are any."""
    columns, depth, words = planes.shape
    groups = len(bounds) // 2
    total, anyone = filled(weights, 0), filled(planes, 0)
    for word in range(words):
        store(cell, word * LANES, broadcast(planes, (columns - 1) * depth * words + word))
    for place in range(len(rows) - 1):
        plane = (place * depth + rows[place]) * words
        for word in range(words):
            store(cell, word * LANES, load(cell, word * LANES) & load(tile, (plane + word) * LANES))
    for group in range(groups):
        weight = filled(weights, 0)
        for status in range(2):
            count = filled(planes, 0)
            for word in range(bounds[2 * group + status], bounds[2 * group + status + 1]):
                count += popcount(load(cell, word * LANES))
            weight += widen(count, weights) * broadcast(weights, status)
            anyone |= count
        store(scratch, 4 * group * LANES, weight)
        total += weight
    for group in range(groups):
        store(scratch, 4 * group * LANES, total - load(scratch, 4 * group * LANES))
    return any_at_least(anyone, filled(planes, 1))


@inlined
def _count_two(planes: np.ndarray, plane: int, cell: np.ndarray, start: int, stop: int) -> tuple:
    """Count the cell's people, in a run of words, at one level of a column and at the next."""
    first = second = filled(planes, 0)
    for word in range(start, stop):
        people = load(cell, word * LANES)
        first += popcount(people & broadcast(planes, plane + word))
        second += popcount(people & broadcast(planes, plane + planes.shape[2] + word))
    return first, second


@inlined
def _split_cell(
    planes: np.ndarray,
    bounds: np.ndarray,
    weights: np.ndarray,
    cell: np.ndarray,
    scratch: np.ndarray,
    column: int,
    levels: int,
    folds: int,
    scores: np.ndarray,
    at: int,
) -> None:
    """Split a cell by a later column, and add the parts of positive weight to each fold's score.

    Levels are counted two at a time, and the last is what they leave. For each group, `scratch`
    holds the cell's training weight, what is left of it, and the held-out weights of the two.
    """
    control, case, zero = broadcast(weights, 0), broadcast(weights, 1), filled(weights, 0)
    for level in range(0, levels - 1, 2):
        plane = (column * planes.shape[1] + level) * planes.shape[2]
        all_first = all_second = zero
        for group in range(len(bounds) // 2):
            start, middle, stop = bounds[2 * group], bounds[2 * group + 1], bounds[2 * group + 2]
            controls = _count_two(planes, plane, cell, start, middle)
            cases = _count_two(planes, plane, cell, middle, stop)
            first = widen(controls[0], weights) * control + widen(cases[0], weights) * case
            second = widen(controls[1], weights) * control + widen(cases[1], weights) * case
            store(scratch, (4 * group + 2) * LANES, first)
            store(scratch, (4 * group + 3) * LANES, second)
            all_first += first
            all_second += second
        for fold in range(folds):
            first = all_first - load(scratch, (4 * fold + 2) * LANES)
            second = all_second - load(scratch, (4 * fold + 3) * LANES)
            rest = load(scratch, (4 * fold + (level > 0)) * LANES) - first - second
            score = load(scores, (at + fold) * LANES) + maximum(first, zero) + maximum(second, zero)
            if level + 3 >= levels:
                score += maximum(rest, zero)
            else:
                store(scratch, (4 * fold + 1) * LANES, rest)
            store(scores, (at + fold) * LANES, score)


@inlined
def _offer_block(
    scores: np.ndarray,
    start: int,
    stop: int,
    ends: np.ndarray,
    sets: np.ndarray,
    best: np.ndarray,
    winners: np.ndarray,
) -> None:
    """Offer the scores of the sets whose last column does follow their prefix, and clear them."""
    nothing, at = filled(scores, -2), 0
    for column in range(start, stop):
        for fold in range(len(best)):
            score = where_greater(filled(ends, column), load(ends, 0), load(scores, at), nothing)
            if any_at_least(score, broadcast(best, fold)):
                for lane in range(LANES if sets.shape[1] > 1 else 1):
                    if ends[lane] < column and scores[at + lane] >= best[fold]:
                        sets[lane, -1] = column
                        offer(best, winners, fold, scores[at + lane], sets[lane])
            store(scores, at, filled(scores, 0))
            at += LANES
