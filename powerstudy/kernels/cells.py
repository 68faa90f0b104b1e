"""The cells of a set of factors: who is in which, and how many.

A cell is one combination of levels. Cells are numbered with the last column varying fastest, so a
table of them reshapes to `levels[columns]`. `genotypes` and `levels` are those of a `Dataset`.
"""

import numpy as np

from powerstudy.kernels.compiler import kernel


@kernel
def count_cells(levels: np.ndarray, columns: np.ndarray) -> int:
    """The number of cells, occupied or not."""
    cells = 1
    for column in columns:
        cells *= levels[column]
    return cells


@kernel
def cell_numbers(genotypes: np.ndarray, levels: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return the cell of each person (int64), or -1 where one of the calls is missing."""
    cell = np.zeros(len(genotypes), np.int64)
    for column in columns:
        radix = levels[column]
        for person in range(len(cell)):
            call = genotypes[person, column]
            cell[person] = -1 if (call | cell[person]) < 0 else cell[person] * radix + call
    return cell


@kernel
def cell_counts(
    genotypes: np.ndarray, levels: np.ndarray, columns: np.ndarray, outcome: np.ndarray
) -> np.ndarray:
    """Return cells × (controls, cases), int64, among the people with all of these calls."""
    counts = np.zeros((count_cells(levels, columns), 2), np.int64)
    for person, cell in enumerate(cell_numbers(genotypes, levels, columns)):
        if cell >= 0:
            counts[cell, outcome[person]] += 1
    return counts
