"""The fits behind the forward and backward passes of penalised logistic regression.

People are grouped into the cells of the SNPs that have entered so far. Term 0 is the intercept.
`columns` (cells × terms) says which of a term's columns each cell belongs to, `effects` holds that
column's coefficient, and `widths` counts each term's columns.

Every forward candidate is some term times some SNP, so the candidates that extend one term share a
design, and are fitted side by side with a SNP in each lane.
"""

import numpy as np

from powerstudy.kernels.compiler import kernel
from powerstudy.kernels.elimination import inner, leaf
from powerstudy.kernels.ridge import Problem, fit_ridge, guess_term, lay_out
from powerstudy.kernels.vectors import (
    LANES,
    aligned_zeros,
    filled,
    load,
    store,
    where_greater,
    widen,
)

_BLOCKS_AT_ONCE = 16
_DROPPED = 1e30
"""The penalty that holds a term at zero."""


def in_blocks(genotypes: np.ndarray) -> np.ndarray:
    """Return the calls as blocks × people × `LANES`, the last SNP repeated to fill the last."""
    people, snps = genotypes.shape
    padded = genotypes.take(np.arange(snps + -snps % LANES), axis=1, mode="clip")
    return padded.reshape(people, -1, LANES).transpose(1, 0, 2).copy()


@kernel
def forward(
    calls: np.ndarray,
    levels: int,
    usable: np.ndarray,
    outcome: np.ndarray,
    training: np.ndarray,
    cost: float,
    ridge: float,
    max_terms: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Add the best-scoring term until there are `max_terms`, or no more can be made.

    Args:
        calls: From `in_blocks`, with none missing.
        levels: The most levels that any factor has.
        usable: Whether each SNP may enter.
        outcome: 1 for a case, 0 for a control.
        training: The people to fit. The others get cells too.
        cost: The score's price for a degree of freedom.
        ridge: λ.
        max_terms: At most `LANES`.

    Returns:
        Two rows with a place for each term: its SNPs as a set of bits, and the SNP that it
        added. Bit t stands for the SNP that term t added, if that was the SNP's first term. Then
        the cell of each person, `columns` and `widths`.
    """
    masks, snps = np.zeros(max_terms + 1, np.int64), np.zeros(max_terms + 1, np.int64)
    bits, cell = np.zeros(len(calls) * LANES, np.int64), np.zeros(len(outcome), np.int64)
    columns, widths = np.zeros((1, 1), np.int64), np.zeros(max_terms + 1, np.int64)
    effects = np.empty((1, 1))
    widths[0], effects[0, 0] = 1, 0.0
    terms = spanned = 1  # the latter is no less than the design's rank
    while terms <= max_terms:
        crossed, start = _crossed(columns, effects, levels)
        places = _places(masks[:terms], bits, usable)
        people = calls, outcome, training, cell
        model = crossed, widths, start, spanned
        parent, snp, effects = _best(people, model, levels, places, cost, ridge)
        if parent < 0:
            break
        bits[snp] = bits[snp] or 1 << terms
        masks[terms], snps[terms] = masks[parent] | bits[snp], snp
        for person in range(len(cell)):
            cell[person] = cell[person] * levels + calls[snp // LANES, person, snp % LANES]
        _extend(crossed, widths, parent, levels)
        columns, effects = _occupied(crossed, effects, widths, cell)
        spanned = min(spanned + widths[terms] - widths[parent], len(columns))
        terms += 1
    entered = np.zeros((2, terms), np.int64)
    for term in range(terms):
        entered[0, term], entered[1, term] = masks[term], snps[term]
    return entered, cell, columns, widths


@kernel
def fit_subsets(
    cell: np.ndarray,
    columns: np.ndarray,
    widths: np.ndarray,
    outcome: np.ndarray,
    training: np.ndarray,
    ridge: float,
    subsets: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Fit up to `LANES` subsets of the terms that `forward` found, each given as a set of bits.

    Returns:
        A vector of deviances followed by one of df, and a flat cells × (terms + 1) × `LANES`: the
        coefficient of each of the cell's columns, then their sum.
    """
    cells, terms = columns.shape
    tally = np.zeros(2 * cells, np.int64)
    for person in training:
        tally[2 * cell[person] + outcome[person]] += 1
    counts = aligned_zeros(2 * cells * LANES, np.int32)
    for row in range(2 * cells):
        store(counts, row * LANES, filled(counts, tally[row]))
    problem = lay_out(columns, widths)
    first, penalty, beta = problem.first, problem.penalty, problem.beta
    for term in range(1, terms):
        at = first[term] * LANES
        for lane in range(LANES):
            kept = subsets[lane % len(subsets)] >> term & 1
            penalty[at + lane] = 2 * ridge if kept else _DROPPED
        for column in range(1, widths[term]):
            store(penalty, at + column * LANES, load(penalty, at))
    for term in range(terms):
        guess_term(problem, columns, term, counts)
    fit_ridge(problem, counts, filled(beta, np.inf), 0.0, len(columns))
    effects = aligned_zeros(cells * (terms + 1) * LANES, np.float64)
    for row in range(cells):
        total = filled(beta, 0)
        for term in range(terms):
            effect = load(beta, (first[term] + columns[row, term]) * LANES)
            store(effects, (row * (terms + 1) + term) * LANES, effect)
            total += effect
        store(effects, (row * (terms + 1) + terms) * LANES, total)
    return problem.result, effects


@kernel
def tie_margin(people: int, ridge: float) -> float:
    """Scores this close are tied. Rounding in df grows with the Hessian's condition number."""
    return 1e-9 + 1e-15 * people / ridge


@inner
def _places(masks: np.ndarray, bits: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """Terms × SNPs: each product's place in stepPlr's order of candidates, or -1 if it has none."""
    terms, snps = len(masks), len(bits)
    places = np.zeros((terms, snps), np.int64)
    for parent in range(terms):
        for snp in range(snps):
            place = snp * terms + parent if snp < len(usable) and usable[snp] else -1
            for term in range(terms if bits[snp] else 0):
                if masks[term] == masks[parent] | bits[snp]:
                    place = -1
                    break
                if masks[term] == bits[snp]:  # unions of current terms come last
                    place = (snps + min(term, parent)) * terms + max(term, parent)
            places[parent, snp] = place
    return places


@kernel(inline="always")  # or all the code beneath it would be compiled once more
def _best(
    people: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    model: tuple[np.ndarray, np.ndarray, np.ndarray, int],
    levels: int,
    places: np.ndarray,
    cost: float,
    ridge: float,
) -> tuple[int, int, np.ndarray]:
    """Fit every candidate; return the best one's term (-1 if there is none), SNP and effects."""
    (calls, outcome, training, cell), terms = people, len(places)
    crossed, widths, start, spanned = model
    effects, tie = np.empty(crossed.shape), tie_margin(len(training), ridge)
    best, best_place, best_parent, best_snp = np.inf, 0, -1, 0
    for block in range(0, len(calls), _BLOCKS_AT_ONCE):
        some = calls[block : block + _BLOCKS_AT_ONCE]
        counts = _count(some, levels, outcome, training, cell, len(crossed) // levels)
        for parent in range(terms):
            _extend(crossed, widths, parent, levels)
            problem = lay_out(crossed, widths)
            rank = spanned + widths[terms] - widths[parent]
            for part in range(len(some)):
                table = counts[part * len(crossed) * 2 * LANES :]
                _start(problem, crossed, start, ridge)
                guess_term(problem, crossed, terms, table)
                fits, first = problem.result, (block + part) * LANES
                queue = load(places, parent * places.shape[1] + first)
                never, hurdle = filled(fits, -np.inf), filled(fits, best + 2 * tie)
                hurdles = where_greater(filled(places, 0), queue, never, hurdle)
                if not fit_ridge(problem, table, hurdles, cost, rank):
                    continue
                for snp in range(first, first + LANES):
                    score = fits[snp - first] + cost * fits[snp - first + LANES]
                    place = places[parent, snp]
                    if place >= 0 and score < best + (tie if place < best_place else -tie):
                        best, best_place, best_parent, best_snp = score, place, parent, snp
                if best_parent == parent and best_snp >= first:
                    _read(problem, crossed, best_snp - first, effects)
    return best_parent, best_snp, effects


@leaf
def _read(problem: Problem, columns: np.ndarray, lane: int, effects: np.ndarray) -> None:
    for row in range(len(columns)):
        for term in range(columns.shape[1]):
            column = problem.first[term] + columns[row, term]
            effects[row, term] = problem.beta[column * LANES + lane]


@inner
def _crossed(
    columns: np.ndarray, effects: np.ndarray, levels: int
) -> tuple[np.ndarray, np.ndarray]:
    """Split every cell by the levels of one more SNP, and make room for one more term."""
    cells, terms = columns.shape
    crossed = np.zeros((cells * levels, terms + 1), np.int64)
    crossed_effects = np.empty(crossed.shape)
    for row in range(len(crossed)):
        for term in range(terms):
            crossed[row, term] = columns[row // levels, term]
            crossed_effects[row, term] = effects[row // levels, term]
        crossed_effects[row, terms] = 0.0
    return crossed, crossed_effects


@leaf
def _extend(crossed: np.ndarray, widths: np.ndarray, parent: int, levels: int) -> None:
    """Make the last term the product of `parent` and the SNP that splits the cells."""
    last = crossed.shape[1] - 1
    widths[last] = widths[parent] * levels
    for start in range(0, len(crossed), levels):
        for level in range(levels):
            crossed[start + level, last] = crossed[start, parent] * levels + level


@inner
def _count(
    calls: np.ndarray,
    levels: int,
    outcome: np.ndarray,
    training: np.ndarray,
    cell: np.ndarray,
    cells: int,
) -> np.ndarray:
    """Return flat counts, blocks × cells × levels × (controls, cases) × `LANES`."""
    blocks, people, _ = calls.shape
    counts = aligned_zeros(blocks * cells * levels * 2 * LANES, np.int32)
    zero, one = filled(counts, 0), filled(counts, 1)
    for block in range(blocks):
        for person in training:
            distance = widen(load(calls, (block * people + person) * LANES), counts)
            at = ((block * cells + cell[person]) * levels * 2 + outcome[person]) * LANES
            for _ in range(levels):
                match = where_greater(distance * distance, zero, zero, one)
                store(counts, at, load(counts, at) + match)
                distance -= one
                at += 2 * LANES
    return counts


@leaf
def _start(problem: Problem, columns: np.ndarray, effects: np.ndarray, ridge: float) -> None:
    """Put the penalties and the current model's coefficients in every lane."""
    first, penalty, beta = problem.first, problem.penalty, problem.beta
    for at in range(LANES, len(penalty), LANES):
        store(penalty, at, filled(penalty, 2 * ridge))
    for row in range(len(columns)):
        for term in range(columns.shape[1]):
            column = first[term] + columns[row, term]
            store(beta, column * LANES, filled(beta, effects[row, term]))


@inner
def _occupied(
    crossed: np.ndarray, effects: np.ndarray, widths: np.ndarray, cell: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Renumber the cells, and the last term's columns, leaving out those that hold nobody."""
    last = crossed.shape[1] - 1
    cell_number, column_number = np.zeros(len(crossed), np.int64), np.zeros(widths[last], np.int64)
    columns, kept_effects = np.zeros(crossed.shape, np.int64), np.empty(crossed.shape)
    cells = widths[last] = 0
    for person in range(len(cell)):
        row = cell[person]
        if not cell_number[row]:
            if not column_number[crossed[row, last]]:
                widths[last] += 1
                column_number[crossed[row, last]] = widths[last]
            for term in range(last + 1):
                columns[cells, term] = crossed[row, term]
                kept_effects[cells, term] = effects[row, term]
            columns[cells, last] = column_number[crossed[row, last]] - 1
            cells += 1
            cell_number[row] = cells
        cell[person] = cell_number[row] - 1
    return columns[:cells], kept_effects[:cells]
