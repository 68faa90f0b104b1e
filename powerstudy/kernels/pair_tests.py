"""Logistic tests of interaction for blocks of pairs, from their tables or from single people.

In every design the main effects come first, then the columns of the interaction.
"""

from typing import Any

import numpy as np

from powerstudy.kernels.compiler import inlined, kernel
from powerstudy.kernels.lane_fits import Lanes, fit_logistic
from powerstudy.kernels.vector_math import log
from powerstudy.kernels.vectors import (
    LANES,
    aligned_zeros,
    filled,
    load,
    maximum,
    store,
    where_greater,
    widen,
)

_BATCH = 256


@kernel
def upper_bounds(tables: np.ndarray, second_levels: int) -> np.ndarray:
    """Return a bound on the G² of each table.

    G² is the least deviance of any main-effects model, so the deviance of one such model bounds
    it: that which multiplies the two marginal odds. No logarithm is needed, because a count n with
    expectation m adds at most 2 (n - m)² / (m + min(n, m)) to a deviance.
    """
    _, cells, room = tables.shape
    first_levels = cells // second_levels
    odds = aligned_zeros((first_levels + second_levels) * LANES, np.float32)
    bounds = np.empty(room, np.float32)
    prior, tiny = filled(odds, 0.25), filled(odds, 1e-20)
    for start in range(0, room, LANES):
        all_controls = all_cases = prior
        for margin in range(first_levels + second_levels):
            along = range(margin * second_levels, (margin + 1) * second_levels, 1)
            if margin >= first_levels:
                along = range(margin - first_levels, cells, second_levels)
            controls = cases = prior
            for cell in along:
                controls += widen(load(tables, cell * room + start), odds)
                cases += widen(load(tables, (cells + cell) * room + start), odds)
            store(odds, margin * LANES, cases / controls)
            all_controls += controls
            all_cases += cases
        bound = filled(odds, 0)
        for i in range(first_levels):
            relative = load(odds, i * LANES) * (all_controls / all_cases)
            for j in range(second_levels):
                place = (i * second_levels + j) * room + start
                controls = widen(load(tables, place), odds)
                cases = widen(load(tables, cells * room + place), odds)
                ratio = relative * load(odds, (first_levels + j) * LANES)
                expected = (controls + cases) / (ratio + 1.0)
                excess = controls - expected
                # The class with the excess has m + m below the line, and the other m + n.
                for_controls = where_greater(excess, tiny, expected, controls) + expected
                expected *= ratio
                for_cases = where_greater(excess, tiny, cases, expected) + expected
                product = maximum(for_controls * for_cases, tiny)
                bound += excess * excess * (for_controls + for_cases) / product
        store(bounds, start, 2.002 * bound + 0.01)  # a little more, for rounding
    return bounds


@kernel
def promising_pairs(
    bounds: np.ndarray, runs: np.ndarray, start: int, floor: float, best: np.ndarray
) -> tuple[np.ndarray, int]:
    """Find pairs whose bound reaches `floor`, or the `best` of either of their factors.

    Return those from `start` on, in rows of places, first factors and second factors, and where to
    go on. It pauses once it has a batch, because their fits will raise the bar for the rest.
    """
    chosen, found, done = np.empty((3, len(bounds)), np.int64), 0, 0
    for run in runs:
        first, low, high = run[0], run[1], run[2]
        if done >= start:
            if found >= _BATCH:
                break
            bar = min(floor, best[first])
            own, others, reached = bounds[done:], best[low:], 0
            for place in range(high - low):
                reached += own[place] >= min(bar, others[place])
            for place in range(high - low if reached else 0):
                if own[place] >= min(bar, others[place]):
                    chosen[0, found] = done + place
                    chosen[1, found], chosen[2, found] = first, low + place
                    found += 1
        done += high - low
    return chosen[:, :found], done


@kernel
def statistics_from_tables(
    tables: np.ndarray, chosen: np.ndarray, lanes: Lanes, log_odds: float, wald: bool
) -> np.ndarray:
    """Return the `wald` χ² of the design's last column, or else its G² against free cells.

    The rows of `lanes` are the cells, and its first column is ones. Fits start from `log_odds`.
    """
    cells, columns = lanes.shared.shape
    people, outcome = lanes.people, lanes.cases
    statistics = np.empty(len(chosen) + LANES)
    for start in range(0, len(chosen), LANES):
        for lane in range(LANES):
            pair = chosen[min(start + lane, len(chosen) - 1)]
            for cell in range(cells):
                outcome[cell, lane] = tables[1, cell, pair]
                people[cell, lane] = tables[0, cell, pair] + tables[1, cell, pair]
        for j in range(columns):
            store(lanes.beta, j * LANES, filled(people, 0.0 if j else log_odds))
        statistic = fit_logistic(lanes, columns)
        if wald:
            statistic = _wald(lanes)
        for cell in range(0 if wald else cells):
            size, cases = load(people, cell * LANES), load(outcome, cell * LANES)
            rest = size - cases
            statistic += 2.0 * (cases * log(cases) + rest * log(rest) - size * log(size))
        store(statistics, start, maximum(statistic, filled(people, 0)))
    return statistics[: len(chosen)]


@kernel
def statistics_from_people(
    calls: np.ndarray,
    run: np.ndarray,
    outcome: np.ndarray,
    lanes: Lanes,
    base: np.ndarray,
    main_columns: int,
    wald: bool,
) -> np.ndarray:
    """Return the `wald` χ² of the last column, or else the G² of those after `main_columns`.

    There is one for each pair of the run. The rows of `lanes` are people, and `calls` has `LANES`
    spare columns. Fits start from `base`, the leading coefficients.
    """
    first, low, high = run[0], run[1], run[2]
    rows, columns = lanes.shared.shape
    statistics = np.empty(high - low + LANES)
    zero, one, absent = filled(base, 0), filled(base, 1), filled(base, -1)
    for start in range(low, high, LANES):
        for i in range(rows):
            level = widen(load(calls, i * calls.shape[1] + start), base)
            present = where_greater(level, absent, one, zero) if calls[i, first] >= 0 else zero
            store(lanes.factor, i * LANES, level)
            store(lanes.people, i * LANES, present)
            store(lanes.cases, i * LANES, present * outcome[i])
        for j in range(columns):
            store(lanes.beta, j * LANES, filled(base, base[j] if j < len(base) else 0.0))
        statistic = fit_logistic(lanes, columns if wald else main_columns)
        statistic = _wald(lanes) if wald else statistic - fit_logistic(lanes, columns)
        store(statistics, start - low, maximum(statistic, zero))
    return statistics[: high - low]


@inlined
def _wald(lanes: Lanes) -> Any:
    last = len(lanes.beta) - 1
    beta, zero = load(lanes.beta, last * LANES), filled(lanes.beta, 0)
    variance = load(lanes.information, last * (last + 2) * LANES)
    return where_greater(variance, zero, beta * beta / variance, zero)
