"""Ridge logistic regression on indicator columns, for `LANES` tables of counts at once.

The lanes share one design, in which each cell has exactly one column of each term, and differ in
their counts and penalties. Such a design has a sparse Hessian. Eliminating the columns from last
to first, with the widest terms last, a column only ever meets its ancestors in a shallow tree. So
the Hessian is stored as a row per column, holding one vector for each ancestor by depth and then
the diagonal, and it is factored and inverted in place.
"""

from typing import Any

import numpy as np
from numba.extending import intrinsic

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
_PRIOR_COUNT = 4.0
"""Times the penalty, about the count that a column without cases is fitted to have."""

inner = kernel(fastmath={"contract"}, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""For kernels that only other kernels call, which compile faster without wrappers."""


@intrinsic
def reciprocal(_: Any, vector: Any) -> Any:
    return vector(vector), lambda context, builder, _, x: builder.fdiv(x[0].type(1.0), x[0])


@inner
def lay_out(columns: np.ndarray, widths: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Number the columns of all terms together, and find their elimination tree.

    Args:
        columns: Cells × terms: the cell's column within each term. Term 0 is the intercept.
        widths: The number of columns of each term.

    Returns:
        The design (cells × terms, each cell's columns in rising order), the tree, and the number
        of each term's first column.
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
    return design, tree, first


@inner
def fit_ridge(
    design: np.ndarray, tree: np.ndarray, counts: np.ndarray, penalty: np.ndarray, beta: np.ndarray
) -> np.ndarray:
    """Minimise (deviance + Σ penalty β²) / 2; return a vector of deviances, then one of df.

    Args:
        design: From `lay_out`.
        tree: From `lay_out`.
        counts: int32; for each cell a vector of controls, then one of cases.
        penalty: A vector for each column.
        beta: A vector for each column. It holds the start, and receives the solution.
    """
    size = tree.shape[1] - 1
    hessian = aligned_zeros(np.int64(tree[_ROW, size]) * LANES, np.float64)
    step = aligned_zeros((size + 2) * LANES, np.float64)
    converged = False
    for _ in range(_MAX_STEPS):
        _differentiate(design, tree, counts, penalty, beta, hessian, step, converged)
        _factor(tree, hessian, step)
        if converged:
            break
        converged = _advance(design, tree, counts, hessian, step, beta)
    _invert(tree, hessian, step)
    df = filled(beta, size)
    for column in range(size):
        variance = load(hessian, (tree[_ROW, column + 1] - 1) * LANES)
        df -= load(penalty, column * LANES) * variance
    store(step, (size + 1) * LANES, df)
    return step[size * LANES :]


@inner
def guess_term(
    design: np.ndarray,
    columns: np.ndarray,
    first: np.ndarray,
    term: int,
    counts: np.ndarray,
    penalty: np.ndarray,
    beta: np.ndarray,
) -> None:
    """Start each column of a term, now at zero, near the odds ratio of observed to expected.

    A column without cases or without controls then begins close to its far-off optimum, which
    Newton's method would approach by one unit a step.
    """
    one = filled(beta, 1)
    sums = aligned_zeros(4 * len(beta), np.float64)
    width = 0
    for cell in range(len(design)):
        odds = exp(_log_odds(design, cell, beta))
        controls = widen(load(counts, 2 * cell * LANES), beta)
        cases = widen(load(counts, (2 * cell + 1) * LANES), beta)
        spared = (cases + controls) * reciprocal(one + odds)
        at = 4 * columns[cell, term] * LANES
        store(sums, at, load(sums, at) + cases)
        store(sums, at + LANES, load(sums, at + LANES) + spared)
        store(sums, at + 2 * LANES, load(sums, at + 2 * LANES) + controls)
        store(sums, at + 3 * LANES, load(sums, at + 3 * LANES) + spared * odds)
        width = max(width, columns[cell, term] + 1)
    for column in range(width):
        at, place = 4 * column * LANES, (first[term] + column) * LANES
        prior = filled(beta, _PRIOR_COUNT) * load(penalty, place)
        above = (load(sums, at) + prior) * (load(sums, at + LANES) + prior)
        below = (load(sums, at + 2 * LANES) + prior) * (load(sums, at + 3 * LANES) + prior)
        store(beta, place, log(above * reciprocal(below)))


@inner
def _log_odds(design: np.ndarray, cell: int, beta: np.ndarray) -> Any:
    eta, highest = load(beta, 0), filled(beta, _MAX_LOG_ODDS)
    for term in range(1, design.shape[1]):
        eta += load(beta, design[cell, term] * LANES)
    return where_greater(eta, highest, highest, maximum(eta, filled(beta, -_MAX_LOG_ODDS)))


@inner
def _differentiate(
    design: np.ndarray,
    tree: np.ndarray,
    counts: np.ndarray,
    penalty: np.ndarray,
    beta: np.ndarray,
    hessian: np.ndarray,
    descent: np.ndarray,
    with_deviance: bool,
) -> None:
    """Fill the Hessian, and minus the gradient followed by the deviance."""
    zero, one = filled(beta, 0), filled(beta, 1)
    size, terms = tree.shape[1] - 1, design.shape[1]
    for entry in range(len(hessian)):
        hessian[entry] = 0.0
    for column in range(size):
        ridge = load(penalty, column * LANES)
        store(hessian, (tree[_ROW, column + 1] - 1) * LANES, ridge)
        store(descent, column * LANES, zero - ridge * load(beta, column * LANES))
    deviance = zero
    for cell in range(len(design)):
        eta = _log_odds(design, cell, beta)
        odds = exp(eta)
        spared = reciprocal(one + odds)
        controls = widen(load(counts, 2 * cell * LANES), beta)
        cases = widen(load(counts, (2 * cell + 1) * LANES), beta)
        residual = (cases - controls * odds) * spared
        weight = (cases + controls) * odds * spared * spared
        if with_deviance:
            deviance += (cases + controls) * log(one + odds) - cases * eta
        for term in range(terms):
            column = design[cell, term]
            store(descent, column * LANES, load(descent, column * LANES) + residual)
            row = tree[_ROW, column]
            for other in range(term + 1):
                at = (row + tree[_DEPTH, design[cell, other]]) * LANES
                store(hessian, at, load(hessian, at) + weight)
    store(descent, size * LANES, deviance + deviance)


@inner
def _factor(tree: np.ndarray, hessian: np.ndarray, descent: np.ndarray) -> None:
    """Turn the Hessian LᵀDL into L, with 1 / D on its diagonal, and `descent` into D⁻¹L⁻ᵀ of it."""
    for column in range(tree.shape[1] - 2, -1, -1):
        row, depth = np.int64(tree[_ROW, column]), np.int64(tree[_DEPTH, column])
        pivot = reciprocal(load(hessian, (row + depth) * LANES))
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


@inner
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
    share = allowed * reciprocal(maximum(longest, allowed))
    for at in range(0, size * LANES, LANES):
        store(beta, at, load(beta, at) + share * load(step, at))
    return not any_at_least(longest, filled(beta, _CONVERGED))


@inner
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
