"""The fits behind the forward and backward passes of penalised logistic regression.

People are grouped into the cells of the SNPs that have entered so far. Term 0 is the intercept.
`columns` (cells × terms) says which of a term's columns each cell belongs to, and `widths` counts
each term's columns. Every forward candidate is some term times some SNP, so the candidates that
extend one term share a design, and are fitted side by side with a SNP in each lane.
"""

import numpy as np

from powerstudy.kernels.compiler import kernel
from powerstudy.kernels.ridge import Problem, fit_ridge, guess_term, inner, lay_out, leaf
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
        For each term, the earlier term that it extends and the SNP that it adds; the cell of each
        person; `columns`; and `widths`.
    """
    steps = np.zeros((max_terms + 1, 2), np.int64)
    cell = np.zeros(len(outcome), np.int64)
    columns, widths = np.zeros((1, 1), np.int64), np.empty(max_terms + 1, np.int64)
    widths[0] = 1
    effects = np.empty((1, 1))
    effects[0, 0] = 0.0
    # Terms are sets of bits, one bit for each SNP that has entered.
    bits, masks = np.zeros(len(usable), np.int64), np.zeros(max_terms + 1, np.int64)
    terms = 1
    while terms <= max_terms:
        crossed, crossed_effects = _crossed(columns, effects, levels)
        effects = np.empty(crossed.shape)
        best, best_rank, best_parent, best_snp = np.inf, 0, -1, 0
        tie = tie_margin(len(training), ridge)
        for block in range(0, len(calls), _BLOCKS_AT_ONCE):
            some = calls[block : block + _BLOCKS_AT_ONCE]
            counts = _count(some, levels, outcome, training, cell, len(columns))
            for parent in range(terms):
                _extend(crossed, widths, parent, levels)
                problem = lay_out(crossed, widths)
                first, beta, fits = problem.first, problem.beta, problem.result
                for part in range(len(some)):
                    _start(problem, crossed, crossed_effects, ridge)
                    table = counts[part * len(crossed) * 2 * LANES :]
                    guess_term(problem, crossed, terms, table)
                    fit_ridge(problem, table)
                    winner, start = -1, (block + part) * LANES
                    for lane in range(min(LANES, len(usable) - start)):
                        snp, score = start + lane, fits[lane] + cost * fits[LANES + lane]
                        if usable[snp] and score <= best + tie:
                            rank = _rank(masks, terms, bits, snp, parent)
                            if rank >= 0 and (score < best - tie or rank < best_rank):
                                best, best_rank, winner = score, rank, lane
                    if winner >= 0:
                        best_parent, best_snp = parent, start + winner
                        for row in range(len(crossed)):
                            for term in range(terms + 1):
                                column = first[term] + crossed[row, term]
                                effects[row, term] = beta[column * LANES + winner]
        if best_parent < 0:
            break
        steps[terms, 0], steps[terms, 1] = best_parent, best_snp
        bits[best_snp] = bits[best_snp] or 1 << terms
        masks[terms] = masks[best_parent] | bits[best_snp]
        for person in range(len(cell)):
            cell[person] = (
                cell[person] * levels + calls[best_snp // LANES, person, best_snp % LANES]
            )
        _extend(crossed, widths, best_parent, levels)
        columns, effects = _occupied(crossed, effects, widths, cell)
        terms += 1
    return steps[:terms], cell, columns, widths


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
    fit_ridge(problem, counts)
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


@leaf
def _rank(masks: np.ndarray, terms: int, bits: np.ndarray, snp: int, parent: int) -> int:
    """The place of `parent` times `snp` in stepPlr's order of candidates, or -1 if it has none."""
    rank = snp * terms + parent
    if bits[snp]:
        for term in range(terms):
            if masks[term] == masks[parent] | bits[snp]:
                return -1
            if masks[term] == bits[snp]:  # unions of current terms come last
                rank = (len(bits) + min(term, parent)) * terms + max(term, parent)
    return rank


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
