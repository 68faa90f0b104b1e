"""A method in Python: the pair of SNPs whose joint genotypes best separate cases from controls."""

from itertools import combinations

import numpy as np

import powerstudy as ps


def detect(data: ps.Dataset, rng: np.random.Generator, top: int = 10) -> dict:
    """Rank all pairs by Pearson's chi-square, less its degrees of freedom."""
    if data.quantitative:
        raise ValueError("this method needs cases and controls")
    share = data.outcome.mean()
    pairs = []
    for first, second in combinations(range(len(data.names)), 2):
        cell = data.genotypes[:, first] * data.levels[second] + data.genotypes[:, second]
        people, cases = np.bincount(cell), np.bincount(cell, data.outcome)
        people, cases = people[people > 0], cases[people > 0]
        chi_square = ((cases - share * people) ** 2 / (people * share * (1 - share))).sum()
        pairs.append(((data.names[first], data.names[second]), chi_square - (len(people) - 1)))
    pairs.sort(key=lambda pair: -pair[1])
    return {"selected": pairs[0][0], "interactions": pairs[:top]}
