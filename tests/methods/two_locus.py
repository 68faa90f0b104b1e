"""Cases and controls from Ritchie's two models without main effects, at allele frequency 0.5."""

import numpy as np

from powerstudy.dataset import Dataset

XOR = np.array([[0, 0.1, 0], [0.1, 0, 0.1], [0, 0.1, 0]])
DIAGONAL = np.array([[0, 0, 0.1], [0, 0.05, 0], [0.1, 0, 0]])
PAIR = ("SNP2", "SNP5")


def two_locus_dataset(penetrance, seed, cases=200, controls=200, snps=10):
    rng = np.random.default_rng(seed)
    cells = []
    for count, chance in ((cases, penetrance), (controls, 1 - penetrance)):
        share = (np.outer([1, 2, 1], [1, 2, 1]) * chance).ravel()
        cells.append(rng.choice(9, count, p=share / share.sum()))
    calls = rng.binomial(2, 0.5, (cases + controls, snps))
    calls[:, 1], calls[:, 4] = np.divmod(np.concatenate(cells), 3)
    order = rng.permutation(len(calls))
    return Dataset(calls[order], order < cases)
