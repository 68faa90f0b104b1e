"""Small datasets with a known signal in SNP1 and SNP2, for the rankers' tests."""

import numpy as np

from powerstudy.dataset import Dataset


def with_signal(seed, kind, *, cases=200, controls=200, snps=12, maf=0.5, trait=False):
    """`kind` is "additive", or "pure" for an interaction that has no main effect at MAF 0.5."""
    rng = np.random.default_rng(seed)
    calls = rng.binomial(2, maf, (20 * (cases + controls), snps))
    if kind == "pure":
        signal = 4.0 * ((calls[:, 0] == 1) ^ (calls[:, 1] == 1)) - 2
    else:
        signal = 1.3 * (calls[:, 0] + calls[:, 1] - 2)
    value = signal + rng.logistic(size=len(calls))
    if trait:
        return Dataset(calls[: cases + controls], value[: cases + controls])
    rows = np.r_[np.flatnonzero(value > 0)[:cases], np.flatnonzero(value <= 0)[:controls]]
    rng.shuffle(rows)
    return Dataset(calls[rows], value[rows] > 0)


def best_two(finding):
    return set(np.argsort(-finding.scores)[:2].tolist())


def awkward(seed, *, people=70, snps=9, trait=False, missing=0.1):
    """Unbalanced classes, a five-level exposure, a monomorphic SNP and missing calls."""
    rng = np.random.default_rng(seed)
    calls = rng.binomial(2, rng.uniform(0.1, 0.5, snps), (people, snps))
    calls[:, -1], calls[:, -2] = rng.integers(5, size=people), 0
    value = calls[:, 0] + rng.normal(size=people)
    calls[rng.random(calls.shape) < missing] = -1
    outcome = value if trait else value > np.quantile(value, 0.7)
    return Dataset(calls, outcome, exposures={f"SNP{snps}": 5})
