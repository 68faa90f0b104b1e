"""Log Bayes factors against no association, from the tables of `kernels.set_tables`."""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from powerstudy.kernels.compiler import inlined, kernel
from powerstudy.kernels.lane_fits import eliminate
from powerstudy.kernels.vector_math import exp, log
from powerstudy.kernels.vectors import (
    LANES,
    aligned_zeros,
    broadcast,
    filled,
    load,
    maximum,
    store,
    widen,
)


class Forms(NamedTuple):
    """Logistic models for one shape of table. Each is a few terms, with a value in every cell.

    Attributes:
        products: float32, rows × cells: every term and every product of two terms of one form,
            each once. The terms come first, and the rows number a multiple of four.
        terms: How many of these rows are terms.
        rows: For each form in turn, and each of its terms i: the row of the term, then the rows of
            its products with terms 0 to i.
        sizes: Forms × (its terms, how many of the first are only projected out of the others).
        priors: float32, forms × (log weight, a, b). A coefficient's prior is normal, with precision
            a / (4 share (1 - share)) + b × the variance of its term. Unequal classes tighten it,
            because the quadratic likelihood then overrates large effects in small cells.
        family_ends: Forms are grouped in families, which end here.
    """

    products: np.ndarray
    terms: int
    rows: np.ndarray
    sizes: np.ndarray
    priors: np.ndarray
    family_ends: np.ndarray


@kernel
def log_rising(share: float, prior_sizes: np.ndarray, people: int) -> np.ndarray:
    """Return ln Γ(a + n) - ln Γ(a) as (controls, cases, everyone) × n × prior sizes."""
    shape = 3, people + 1, len(prior_sizes)
    table = aligned_zeros(shape[0] * shape[1] * shape[2], np.float64).reshape(shape)
    for kind, part in enumerate((1.0 - share, share, 1.0)):
        for n in range(people):
            for prior in range(len(prior_sizes)):
                term = math.log(part * prior_sizes[prior] + n)
                table[kind, n + 1, prior] = table[kind, n, prior] + term
    return table


@kernel
def free_cell_factors(
    tables: np.ndarray, count: int, rising: np.ndarray, null: np.ndarray
) -> np.ndarray:
    """Give each cell its own risk, and average over the four Beta priors of `log_rising`.

    `null` holds each prior's log likelihood for a table of one cell.
    """
    _, cells, room = tables.shape
    rows, by_set, sums = rising.shape[1], aligned_zeros(4 * room, np.float64), np.empty((4, room))
    for cell in range(cells):
        for place in range(count):
            controls, cases = tables[0, cell, place], tables[1, cell, place]
            _add_rows(by_set, place, rising, controls, rows + cases, 2 * rows + controls + cases)
    for prior in range(4):
        for place in range(room):
            sums[prior, place] = by_set[np.uint64(4 * place + prior)] - null[prior]
    for place in range(0, count, LANES):
        store(sums, place, _log_sum(sums, place, 4 * room, room) - math.log(4))
    return sums[0, :count]


@kernel
def form_factors(
    tables: np.ndarray, count: int, share: float, forms: Forms, each: np.ndarray
) -> np.ndarray:
    """Return families × sets: the log of the weighted sum of the Bayes factors of a family's forms.

    The log-likelihood is taken as quadratic about no association, where `share` are cases, so that
    the coefficients can be integrated out. `each` (float32, forms × `LANES`) is left holding the
    single forms' logs for the last `LANES` sets.
    """
    products, terms, rows, sizes, priors, family_ends = forms
    _, cells, room = tables.shape
    most = 1
    for form in range(len(sizes)):
        most = max(most, sizes[form, 0])
    people = aligned_zeros(cells * LANES, np.float32)
    excess = aligned_zeros(cells * LANES, np.float32)
    means = aligned_zeros(len(products) * LANES, np.float32)
    scores = aligned_zeros(len(products) * LANES, np.float32)
    vector = aligned_zeros(most * LANES, np.float32)
    precisions = aligned_zeros(most * LANES, np.float32)
    matrix = aligned_zeros(most * most * LANES, np.float32).reshape(most, most, LANES)
    result = np.empty((len(family_ends), room), np.float32)
    everyone = 0
    for cell in range(cells):
        everyone += tables[0, cell, 0] + tables[1, cell, 0]
    information = everyone * share * (1.0 - share)
    imbalance = 0.25 / (share * (1.0 - share))
    for start in range(0, count, LANES):
        for cell in range(cells):
            cases = widen(load(tables, (cells + cell) * room + start), people)
            size = widen(load(tables, cell * room + start), people) + cases
            store(people, cell * LANES, size / everyone)
            store(excess, cell * LANES, cases - share * size)
        _multiply(products, len(products), people, means)
        _multiply(products, terms, excess, scores)
        at = 0
        for form in range(len(sizes)):
            count_terms, projected = sizes[form, 0], sizes[form, 1]
            first = at
            for i in range(count_terms):
                mean, other = load(means, rows[at] * LANES), first
                store(vector, i * LANES, load(scores, rows[at] * LANES))
                covariance = mean
                for j in range(i + 1):
                    product = load(means, rows[at + 1 + j] * LANES)
                    covariance = product - mean * load(means, rows[other] * LANES)
                    store(matrix, (i * most + j) * LANES, information * covariance)
                    other += j + 2
                precision = priors[form, 1] * imbalance + priors[form, 2] * covariance
                store(precisions, i * LANES, precision)
                store(matrix, (i * most + i) * LANES, information * covariance + precision)
                at += i + 2
            eliminate(matrix, vector, count_terms)
            total, shrinkage = filled(each, 0), filled(each, 1)
            for i in range(projected, count_terms):
                inverse, score = load(matrix, (i * most + i) * LANES), load(vector, i * LANES)
                total += score * score * inverse
                shrinkage *= load(precisions, i * LANES) * inverse
                if i % 4 == 3 or i == count_terms - 1:  # before the product can underflow
                    total += log(shrinkage)
                    shrinkage = filled(each, 1)
            store(each, form * LANES, 0.5 * total + priors[form, 0])
        low = 0
        for family, high in enumerate(family_ends):
            store(result, family * room + start, _log_sum(each, low * LANES, high * LANES, LANES))
            low = high
    return result[:, :count]


@kernel
def add_to_members(sums: np.ndarray, sets: np.ndarray, weights: np.ndarray) -> None:
    """Add each set's weight to the sums of its factors."""
    for place in range(len(weights)):
        for member in range(len(sets)):
            sums[np.uint64(sets[member, place])] += weights[place]


@intrinsic
def _add_rows(_: Any, sums: Any, row: Any, table: Any, one: Any, two: Any, less: Any) -> Any:
    """Do `sums[row] += table[one] + table[two] - table[less]` on rows of four float64."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = ir.VectorType(ir.DoubleType(), 4).as_pointer()
        target, source = (
            builder.bitcast(context.make_array(kind)(context, builder, value).data, pointer)
            for kind, value in ((sums, values[0]), (table, values[2]))
        )
        places = [builder.gep(target, [values[1]]), *(builder.gep(source, [v]) for v in values[3:])]
        old, first, second, third = (builder.load(place, align=8) for place in places)
        change = builder.fsub(builder.fadd(first, second), third)
        builder.store(builder.fadd(old, change), places[0], align=8)

    return types.none(sums, types.intp, table, *[types.intp] * 3), generate


@inlined
def _multiply(matrix: np.ndarray, rows: int, vectors: np.ndarray, result: np.ndarray) -> None:
    """Multiply the first rows of a matrix, four at a time, by a column of vectors."""
    cells = matrix.shape[1]
    for row in range(0, rows, 4):
        one = two = three = four = filled(result, 0)
        for cell in range(cells):
            value, place = load(vectors, cell * LANES), row * cells + cell
            one += value * broadcast(matrix, place)
            two += value * broadcast(matrix, place + cells)
            three += value * broadcast(matrix, place + 2 * cells)
            four += value * broadcast(matrix, place + 3 * cells)
        store(result, row * LANES, one)
        store(result, (row + 1) * LANES, two)
        store(result, (row + 2) * LANES, three)
        store(result, (row + 3) * LANES, four)


@inlined
def _log_sum(logs: np.ndarray, start: int, stop: int, stride: int) -> Any:
    """The log of the sum of the exponentials of some vectors."""
    largest, total = load(logs, start), filled(logs, 0)
    for place in range(start, stop, stride):
        largest = maximum(largest, load(logs, place))
    for place in range(start, stop, stride):
        total += exp(load(logs, place) - largest)
    return largest + log(total)
