"""The interaction graph and dendrogram of Jakulin and Bratko, as Moore et al. use them with MDR.

Moore et al. (2006), A flexible computational framework for detecting, characterizing, and
interpreting statistical patterns of epistasis in genetic studies of human disease susceptibility,
J Theor Biol 241:252-261.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import entr

from powerstudy.dataset import Dataset
from powerstudy.kernels.cells import cell_counts

_FARTHEST = 1000


@dataclass(frozen=True)
class EntropyGraph:
    """Information about case status, in percent of its entropy.

    Attributes:
        single: What each factor carries alone.
        gain: Factors × factors: what a pair carries beyond its two members. Above zero is synergy.
        linkage: The dendrogram in SciPy's form; pairs with a large gain or loss are close.
    """

    factors: tuple[str, ...]
    single: list[float]
    gain: list[list[float]]
    linkage: list[list[float]]


def entropy_graph(few: Dataset, *, joint: bool = False) -> EntropyGraph:
    """Describe two or more factors. A pair is its MDR label, or with `joint` all of its cells."""
    from scipy.cluster.hierarchy import linkage

    def counts(*columns: int) -> np.ndarray:
        return cell_counts(few.genotypes, few.levels, np.array(columns), few.outcome)

    size = len(few.names)
    gain = np.zeros((size, size))
    for a, b in combinations(range(size), 2):
        # All three terms come from the same people, those who have both calls.
        table = counts(a, b)
        cube = table.reshape(few.levels[a], few.levels[b], 2)
        alone = _information(cube.sum(axis=1)) + _information(cube.sum(axis=0))
        gain[a, b] = gain[b, a] = _information(table if joint else _pooled(table)) - alone
    distance = 1 / np.maximum(np.abs(gain[np.triu_indices(size, 1)]), 1 / _FARTHEST)
    percent = 100 / _entropy(np.bincount(few.outcome))
    return EntropyGraph(
        factors=few.names,
        single=[percent * _information(counts(column)) for column in range(size)],
        gain=(percent * gain).tolist(),
        linkage=linkage(distance, "weighted").tolist(),
    )


def _pooled(table: np.ndarray) -> np.ndarray:
    """Merge cells × (controls, cases) into the low-risk and the high-risk ones."""
    controls, cases = table.sum(axis=0)
    high = table[:, 1] * controls >= table[:, 0] * cases
    return np.array([table[~high].sum(axis=0), table[high].sum(axis=0)])


def _information(table: np.ndarray) -> float:
    return _entropy(table.sum(axis=0)) + _entropy(table.sum(axis=1)) - _entropy(table)


def _entropy(counts: np.ndarray) -> float:
    """In bits."""
    return float(entr(counts / max(counts.sum(), 1)).sum() / np.log(2))
