"""Ridge logistic regression on indicator columns, for `LANES` tables of counts at once.

The lanes share one design, in which each cell has exactly one column of each term, and differ in
their counts and penalties. Such a design has a sparse Hessian. Eliminating the columns from last
to first, with the widest terms last, a column only ever meets its ancestors in a shallow tree. So
the Hessian is stored as a row per column, holding one vector for each ancestor by depth and then
the diagonal, and it is factored and inverted in place.
"""

from typing import Any, NamedTuple

import numpy as np

from powerstudy.kernels.compiler import kernel
from powerstudy.kernels.vector_math import exp, log
from powerstudy.kernels.vectors import (
    LANES,
    aligned_zeros,
    any_at_least,
    filled,
    load,
    maximum,
    store,
    where_greater,
    widen,
)

_PARENT, _DEPTH, _ROW = range(3)
_CONVERGED = 1e-5
"""After a step that moves no log-odds by this much, the error is about its square."""
_LONGEST_STEP = 1.5
"""A Newton step that moves no log-odds by more than this always lowers the objective."""
_MAX_STEPS = 500
_MAX_LOG_ODDS = 300.0
_PRIOR_COUNT = 2.0
"""Times the penalty, this is added to the counts of a guess, which then suits large λ too."""

_UNWRAPPED = {"fastmath": {"contract"}, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
inner = kernel(**_UNWRAPPED)
"""For kernels that only other kernels call, which compile faster without wrappers."""
leaf = kernel(**_UNWRAPPED, _nrt=False)
"""For inner kernels that allocate nothing, and so can skip the counting of references."""


class Problem(NamedTuple):
    """A design with room to fit it. The float arrays are flat, and hold whole vectors.

    Attributes:
        design: Cells × terms: each cell's columns, in rising order.
        tree: Each column's parent, depth, and row's place in `hessian`.
        first: The number of each term's first column.
        penalty: For each column; to be set by the caller.
        beta: For each column; the start, and after `fit_ridge` the solution.
        result: The deviance and then the degrees of freedom, after `fit_ridge`.
        step: For each column.
        hessian: The rows, one after another.
        scratch: Four for each cell or column.
    """

    design: np.ndarray
    tree: np.ndarray
    first: np.ndarray
    penalty: np.ndarray
    beta: np.ndarray
    result: np.ndarray
    step: np.ndarray
    hessian: np.ndarray
    scratch: np.ndarray


@inner
def lay_out(columns: np.ndarray, widths: np.ndarray) -> Problem:
    """Number the columns of all terms together, narrowest term first, and make room for a fit.

    Args:
        columns: Cells × terms: the cell's column within each term. Term 0 is the intercept.
        widths: The number of columns of each term.
    """
    cells, terms = columns.shape
    design, first = np.empty((cells, terms), np.uint32), np.empty(terms, np.int64)
    size = 0
    for term in range(terms):
        place = before = 0
        for other in range(terms):
            if widths[other] < widths[term] + (other < term):
                place += 1
                before += widths[other]
        first[term] = before
        size += widths[term]
        for cell in range(cells):
            design[cell, place] = before + columns[cell, term]
    tree = np.empty((3, size + 1), np.uint32)
    _grow_tree(design, tree)
    each = size * LANES
    start = 3 * each + 2 * LANES
    end = start + np.int64(tree[_ROW, size]) * LANES
    room = aligned_zeros(end + 4 * max(cells, size) * LANES, np.float64)
    penalty, beta, step = room[:each], room[each : 2 * each], room[2 * each : 3 * each]
    result, hessian = room[3 * each : start], room[start:end]
    return Problem(design, tree, first, penalty, beta, result, step, hessian, room[end:])


@leaf
def guess_term(problem: Problem, columns: np.ndarray, term: int, counts: np.ndarray) -> None:
    """Start each column of a term, now at zero, near the odds ratio of observed to expected.

    A column without cases or without controls then begins close to its far-off optimum, which
    Newton's method would approach by one unit a step.
    """
    beta, sums, first = problem.beta, problem.scratch, problem.first[term]
    width = 0
    for cell in range(len(columns)):
        width = max(width, columns[cell, term] + 1)
    for at in range(0, 4 * width * LANES, LANES):
        store(sums, at, _PRIOR_COUNT * load(problem.penalty, first * LANES))
    for cell in range(len(columns)):
        odds = exp(_log_odds(problem.design, cell, beta))
        controls = widen(load(counts, 2 * cell * LANES), beta)
        cases = widen(load(counts, (2 * cell + 1) * LANES), beta)
        spared = (cases + controls) / (odds + 1.0)
        at = 4 * columns[cell, term] * LANES
        store(sums, at, load(sums, at) + cases)
        store(sums, at + LANES, load(sums, at + LANES) + spared)
        store(sums, at + 2 * LANES, load(sums, at + 2 * LANES) + controls)
        store(sums, at + 3 * LANES, load(sums, at + 3 * LANES) + spared * odds)
    for column in range(width):
        at = 4 * column * LANES
        above = load(sums, at) * load(sums, at + LANES)
        below = load(sums, at + 2 * LANES) * load(sums, at + 3 * LANES)
        store(beta, (first + column) * LANES, log(above / below))


@leaf
def fit_ridge(problem: Problem, counts: np.ndarray) -> None:
    """Minimise deviance + Σ penalty β². `counts` is int32, cells × (controls, cases) × lanes."""
    design, tree, _, penalty, beta, result, step, hessian, scratch = problem
    converged = False
    for _step in range(_MAX_STEPS):
        _weigh(design, counts, beta, scratch)
        _differentiate(design, tree, penalty, beta, scratch, hessian, step)
        _factor(tree, hessian, step)
        if converged:
            break
        converged = _advance(design, tree, counts, hessian, step, beta)
    _invert(tree, hessian, step)
    deviance, df = filled(beta, 0), filled(beta, 0)
    for cell in range(len(design)):
        controls = widen(load(counts, 2 * cell * LANES), beta)
        cases = widen(load(counts, (2 * cell + 1) * LANES), beta)
        eta, odds = load(scratch, 4 * cell * LANES), load(scratch, (4 * cell + 1) * LANES)
        deviance += (cases + controls) * log(odds + 1.0) - cases * eta
    for column in range(tree.shape[1] - 1):
        variance = load(hessian, (tree[_ROW, column + 1] - 1) * LANES)
        df += 1.0 - load(penalty, column * LANES) * variance
    store(result, 0, deviance + deviance)
    store(result, LANES, df)


@leaf
def _grow_tree(design: np.ndarray, tree: np.ndarray) -> None:
    (cells, terms), size = design.shape, tree.shape[1] - 1
    for column in range(size + 1):
        tree[_PARENT, column] = tree[_DEPTH, column] = tree[_ROW, column] = 0
    for cell in range(cells):
        for place in range(2, terms):
            # Columns that share a cell must lie on one path to the root: merge their paths.
            low, high = design[cell, place], design[cell, place - 1]
            while tree[_PARENT, low] != high:
                parent = tree[_PARENT, low]
                if parent < high:
                    tree[_PARENT, low] = high
                    parent, high = high, parent
                low = parent
    for column in range(1, size + 1):
        tree[_DEPTH, column] = tree[_DEPTH, tree[_PARENT, column]] + 1
        tree[_ROW, column] = tree[_ROW, column - 1] + tree[_DEPTH, column - 1] + 1


@kernel(**_UNWRAPPED, _nrt=False, forceinline=True)
def _log_odds(design: np.ndarray, cell: int, beta: np.ndarray) -> Any:
    eta, highest = load(beta, 0), filled(beta, _MAX_LOG_ODDS)
    for term in range(1, design.shape[1]):
        eta += load(beta, design[cell, term] * LANES)
    return where_greater(eta, highest, highest, maximum(eta, filled(beta, -_MAX_LOG_ODDS)))


@leaf
def _weigh(design: np.ndarray, counts: np.ndarray, beta: np.ndarray, cells: np.ndarray) -> None:
    """Fill each cell's log-odds, odds, residual and weight. Short loops overlap their waits."""
    for cell in range(len(design)):
        store(cells, 4 * cell * LANES, _log_odds(design, cell, beta))
    for at in range(0, 4 * len(design) * LANES, 4 * LANES):
        store(cells, at + LANES, exp(load(cells, at)))
    for cell in range(len(design)):
        odds = load(cells, (4 * cell + 1) * LANES)
        spared = 1.0 / (odds + 1.0)
        controls = widen(load(counts, 2 * cell * LANES), beta)
        cases = widen(load(counts, (2 * cell + 1) * LANES), beta)
        store(cells, (4 * cell + 2) * LANES, (cases - controls * odds) * spared)
        store(cells, (4 * cell + 3) * LANES, (cases + controls) * odds * spared * spared)


@leaf
def _differentiate(
    design: np.ndarray,
    tree: np.ndarray,
    penalty: np.ndarray,
    beta: np.ndarray,
    cells: np.ndarray,
    hessian: np.ndarray,
    descent: np.ndarray,
) -> None:
    """Fill the Hessian and minus the gradient."""
    zero = residuals = weights = filled(beta, 0)
    for entry in range(len(hessian)):
        hessian[entry] = 0.0
    for at in range(0, len(beta), LANES):
        store(descent, at, zero - load(penalty, at) * load(beta, at))
    for cell in range(len(design)):
        residual, weight = load(cells, (4 * cell + 2) * LANES), load(cells, (4 * cell + 3) * LANES)
        residuals += residual
        weights += weight
        for term in range(1, design.shape[1]):
            column = design[cell, term]
            store(descent, column * LANES, load(descent, column * LANES) + residual)
            row = tree[_ROW, column]
            for other in range(term):
                at = (row + tree[_DEPTH, design[cell, other]]) * LANES
                store(hessian, at, load(hessian, at) + weight)
    store(descent, 0, residuals)
    store(hessian, 0, weights)
    # An indicator's product with itself is its product with the intercept.
    for column in range(1, tree.shape[1] - 1):
        diagonal = load(hessian, tree[_ROW, column] * LANES) + load(penalty, column * LANES)
        store(hessian, (tree[_ROW, column + 1] - 1) * LANES, diagonal)


@leaf
def _factor(tree: np.ndarray, hessian: np.ndarray, descent: np.ndarray) -> None:
    """Turn the Hessian LᵀDL into L, with 1 / D on its diagonal, and `descent` into D⁻¹L⁻ᵀ of it."""
    for column in range(tree.shape[1] - 2, -1, -1):
        row, depth = np.int64(tree[_ROW, column]), np.int64(tree[_DEPTH, column])
        pivot = 1.0 / load(hessian, (row + depth) * LANES)
        pull = load(descent, column * LANES)
        store(hessian, (row + depth) * LANES, pivot)
        store(descent, column * LANES, pull * pivot)
        ancestor = tree[_PARENT, column]
        for level in range(depth - 1, -1, -1):
            ratio = load(hessian, (row + level) * LANES) * pivot
            above = tree[_ROW, ancestor]
            for k in range(level + 1):
                at = (above + k) * LANES
                store(hessian, at, load(hessian, at) - ratio * load(hessian, (row + k) * LANES))
            store(hessian, (row + level) * LANES, ratio)
            store(descent, ancestor * LANES, load(descent, ancestor * LANES) - ratio * pull)
            ancestor = tree[_PARENT, ancestor]


@leaf
def _advance(
    design: np.ndarray,
    tree: np.ndarray,
    counts: np.ndarray,
    factor: np.ndarray,
    step: np.ndarray,
    beta: np.ndarray,
) -> bool:
    """Finish solving for the Newton step and take it; return whether every lane has converged."""
    size, zero = tree.shape[1] - 1, filled(beta, 0)
    for column in range(1, size):
        change, ancestor = load(step, column * LANES), tree[_PARENT, column]
        row = tree[_ROW, column]
        for level in range(tree[_DEPTH, column] - 1, -1, -1):
            change -= load(factor, (row + level) * LANES) * load(step, ancestor * LANES)
            ancestor = tree[_PARENT, ancestor]
        store(step, column * LANES, change)
    longest = zero
    for cell in range(len(design)):
        change = _log_odds(design, cell, step)
        people = load(counts, 2 * cell * LANES) + load(counts, (2 * cell + 1) * LANES)
        change = where_greater(people, filled(counts, 0), maximum(change, zero - change), zero)
        longest = maximum(longest, change)
    allowed = filled(beta, _LONGEST_STEP)
    share = allowed / maximum(longest, allowed)
    for at in range(0, size * LANES, LANES):
        store(beta, at, load(beta, at) + share * load(step, at))
    return not any_at_least(longest, filled(beta, _CONVERGED))


@leaf
def _invert(tree: np.ndarray, factor: np.ndarray, scratch: np.ndarray) -> None:
    """Overwrite the factor with the same entries of the inverse (Takahashi's recurrence)."""
    zero = filled(factor, 0)
    for column in range(1, tree.shape[1] - 1):
        row, depth = np.int64(tree[_ROW, column]), np.int64(tree[_DEPTH, column])
        for level in range(depth):
            store(scratch, level * LANES, zero)
        diagonal, ancestor = load(factor, (row + depth) * LANES), tree[_PARENT, column]
        for level in range(depth - 1, -1, -1):
            ratio, above = load(factor, (row + level) * LANES), tree[_ROW, ancestor]
            entry = load(scratch, level * LANES) - ratio * load(factor, (above + level) * LANES)
            for k in range(level):
                shared = load(factor, (above + k) * LANES)
                entry -= shared * load(factor, (row + k) * LANES)
                store(scratch, k * LANES, load(scratch, k * LANES) - shared * ratio)
            store(factor, (row + level) * LANES, entry)
            diagonal -= ratio * entry
            ancestor = tree[_PARENT, ancestor]
        store(factor, (row + depth) * LANES, diagonal)
