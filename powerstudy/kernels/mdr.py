"""MDR's search of cases and controls: the best set of one order in every training fold.

A case weighs +N₀ and a control -N₁, both divided by their common factor. A cell is then high risk
when its weight is positive, and the sum of the positive cells rises with balanced accuracy. All of
it is integer arithmetic.

People are bits, in words of one fold and class. A set is a prefix and one later column. Each vector
lane holds another prefix, and the later column is the same in all, so nothing is ever summed across
lanes, and the lanes are full whatever the numbers of people, folds and columns. Each person is
counted once: a part of weight T, of which a fold holds h, adds max(T - h, 0) = T - min(T, h) to
that fold's score, and the T of all parts sum to zero.
"""

from typing import Any

import numpy as np

from powerstudy.kernels.compiler import inlined, kernel
from powerstudy.kernels.subsets import advance, offer
from powerstudy.kernels.vectors import (
    LANES,
    aligned_zeros,
    any_at_least,
    broadcast,
    filled,
    lane_numbers,
    load,
    minimum,
    popcount,
    store,
    where_greater,
    widen,
)

_BLOCK = 32  # later columns whose running scores stay in the first-level cache

# The scratch space has a row of four vectors for each group, and a last row for their totals.
_ROW = 4 * LANES
_FIRST, _SECOND = 0, LANES  # the weight of a cell's people at two levels of the later column
_CELL, _LEFT = 2 * LANES, 3 * LANES  # that of the whole cell, and what lower levels leave of it


@kernel
def pack(
    genotypes: np.ndarray, outcome: np.ndarray, fold: np.ndarray, groups: int, depth: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return bit planes, (columns + 1) × `depth` levels × words, and where each group's words lie.

    The controls of group g fill words `bounds[2g]` to `bounds[2g + 1]`, and its cases those up to
    `bounds[2g + 2]`; each has a word at least. In the extra column, everyone is at level 0.
    """
    people, factors = genotypes.shape
    seat, bounds = np.zeros(2 * groups, np.int64), np.zeros(2 * groups + 1, np.int64)
    for person in range(people):
        seat[2 * fold[person] + outcome[person]] += 1
    for part in range(2 * groups):
        bounds[part + 1] = bounds[part] + max((seat[part] + 31) // 32, 1)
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
    folds, order = winners.shape
    sets = np.zeros((LANES, order), np.int64)
    digits, radix = np.zeros(order - 1, np.int64), np.zeros(order - 1, np.int64)
    tile = aligned_zeros((order - 1) * depth * words * LANES, planes.dtype)
    cell = aligned_zeros(words * LANES, planes.dtype)
    ends = aligned_zeros(LANES, weights.dtype)
    scratch = aligned_zeros((len(bounds) // 2 + 1) * _ROW, weights.dtype)
    scores = aligned_zeros(_BLOCK * folds * LANES, weights.dtype)
    for done in range(0, prefixes, LANES):
        cells = _fill_tile(planes, levels, prefix, prefixes - done, sets, ends, radix, tile)
        for start in range(ends[0] + 1, factors, _BLOCK):
            stop = min(start + _BLOCK, factors)
            for _ in range(cells):
                if _find_people(planes, tile, digits, cell):
                    _weigh_cell(cell, bounds, weights, scratch)
                    for column in range(start, stop):
                        for level in range(0, levels[column] - 1, 2):
                            plane = (column * depth + level) * words
                            _weigh_levels(planes, plane, cell, bounds, weights, scratch)
                            at, last = (column - start) * folds, level + 3 >= levels[column]
                            _score(scratch, folds, level == 0, last, scores, at)
                _next_cell(digits, radix)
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
    for lane in range(LANES):
        ends[lane] = -1
        for place in range(len(prefix)):
            column = sets[lane, place] = ends[lane] = prefix[place]
            radix[place] = max(levels[column], radix[place] if lane else 0)
            if lane == 0 or column != sets[lane - 1, place]:
                _fill_from_lane(planes, column * size, tile, place * size, size, lane)
        if lane + 1 < left:  # spare lanes repeat the last prefix
            advance(prefix)
    cells = 1
    for count in radix:
        cells *= count
    return cells


@inlined
def _fill_from_lane(
    planes: np.ndarray, source: int, tile: np.ndarray, target: int, size: int, lane: int
) -> None:
    first, lanes = filled(tile, lane), lane_numbers(tile)
    for index in range(size):
        at, word = (target + index) * LANES, broadcast(planes, source + index)
        store(tile, at, where_greater(first, lanes, load(tile, at), word))


@inlined
def _next_cell(digits: np.ndarray, radix: np.ndarray) -> None:
    """Count up the levels of the prefix like an odometer, which ends where it began."""
    for place in range(len(digits)):
        digits[place] += 1
        if digits[place] < radix[place]:
            return
        digits[place] = 0


@inlined
def _find_people(
    planes: np.ndarray, tile: np.ndarray, digits: np.ndarray, cell: np.ndarray
) -> bool:
    """Mark the people at these levels of each lane's prefix; return whether there are any."""
    columns, depth, words = planes.shape
    anyone = filled(cell, len(digits) == 0)
    if len(digits) == 0:
        for word in range(words):
            store(cell, word * LANES, broadcast(planes, (columns - 1) * depth * words + word))
    for place in range(len(digits)):
        plane, anyone = (place * depth + digits[place]) * words, filled(cell, 0)
        for word in range(words):
            people = load(tile, (plane + word) * LANES)
            if place:
                people &= load(cell, word * LANES)
            store(cell, word * LANES, people)
            anyone |= people
    return any_at_least(popcount(anyone), filled(cell, 1))


@inlined
def _weigh_cell(
    cell: np.ndarray, bounds: np.ndarray, weights: np.ndarray, scratch: np.ndarray
) -> None:
    total, groups = filled(weights, 0), len(bounds) // 2
    for group in range(groups):
        weight = filled(weights, 0)
        for status in range(2):
            start = bounds[2 * group + status]
            count = popcount(load(cell, start * LANES))
            for word in range(start + 1, bounds[2 * group + status + 1]):
                count += popcount(load(cell, word * LANES))
            weight += widen(count, weights) * broadcast(weights, status)
        store(scratch, group * _ROW + _CELL, weight)
        total += weight
    store(scratch, groups * _ROW + _CELL, total)


@inlined
def _weigh_levels(
    planes: np.ndarray,
    plane: int,
    cell: np.ndarray,
    bounds: np.ndarray,
    weights: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Weigh the cell's people in one plane and in the next. Most of the time goes here.

    The usual simulated study is balanced and has one word for each fold and class. Told so by
    constants, the compiler drops the inner loops and the multiplications.
    """
    control, case = broadcast(weights, 0), broadcast(weights, 1)
    if bounds[-1] >= len(bounds):
        _weigh(planes, plane, cell, bounds, False, control, case, scratch)
    elif weights[0] + weights[1]:
        _weigh(planes, plane, cell, bounds, True, control, case, scratch)
    else:
        _weigh(planes, plane, cell, bounds, True, filled(case, -1), filled(case, 1), scratch)


@inlined
def _weigh(
    planes: np.ndarray,
    plane: int,
    cell: np.ndarray,
    bounds: np.ndarray,
    single: bool,
    control: Any,
    case: Any,
    scratch: np.ndarray,
) -> None:
    all_first = all_second = filled(case, 0)
    groups = len(bounds) // 2
    for group in range(groups):
        start, middle, stop = 2 * group, 2 * group + 1, 2 * group + 2
        if not single:
            start, middle, stop = bounds[start], bounds[middle], bounds[stop]
        controls = _count(planes, plane, cell, start, middle)
        cases = _count(planes, plane, cell, middle, stop)
        first = widen(controls[0], case) * control + widen(cases[0], case) * case
        second = widen(controls[1], case) * control + widen(cases[1], case) * case
        store(scratch, group * _ROW + _FIRST, first)
        store(scratch, group * _ROW + _SECOND, second)
        all_first += first
        all_second += second
    store(scratch, groups * _ROW + _FIRST, all_first)
    store(scratch, groups * _ROW + _SECOND, all_second)


@inlined
def _count(planes: np.ndarray, plane: int, cell: np.ndarray, start: int, stop: int) -> tuple:
    first = second = filled(planes, 0)
    word = start
    while True:
        people = load(cell, word * LANES)
        first += popcount(people & broadcast(planes, plane + word))
        second += popcount(people & broadcast(planes, plane + planes.shape[2] + word))
        word += 1
        if word == stop:
            return first, second


@inlined
def _score(
    scratch: np.ndarray, folds: int, lowest: bool, last: bool, scores: np.ndarray, at: int
) -> None:
    """Add two levels to each fold's score, and the last level too, which is what they leave."""
    end, whole = len(scratch) - _ROW, _CELL if lowest else _LEFT
    all_first, all_second = load(scratch, end + _FIRST), load(scratch, end + _SECOND)
    all_left = load(scratch, end + whole) - all_first - all_second
    store(scratch, end + _LEFT, all_left)
    for fold in range(folds):
        row = fold * _ROW
        first, second = load(scratch, row + _FIRST), load(scratch, row + _SECOND)
        left = load(scratch, row + whole) - first - second
        lost = minimum(first, all_first) + minimum(second, all_second)
        if last:
            lost += minimum(left, all_left)
        else:
            store(scratch, row + _LEFT, left)
        store(scores, (at + fold) * LANES, load(scores, (at + fold) * LANES) - lost)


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
