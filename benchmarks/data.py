"""The datasets that are timed."""

from typing import NamedTuple

import numpy as np

from powerstudy.dataset import Dataset

MISSING = (0.0, 0.05)
"""A grid's cell has the time without, and then with, missing calls."""


class Size(NamedTuple):
    """The people and SNPs of a dataset."""

    cases: int
    controls: int
    snps: int
    maf: tuple[float, float] = (0.05, 0.5)

    def __str__(self) -> str:
        even = self.cases == self.controls
        people = f"{2 * self.cases:,}" if even else f"{self.cases:,} + {self.controls:,}"
        return f"{people} × {self.snps:,}" + ", rare" * (self.maf[1] <= 0.05)


USUAL = Size(200, 200, 20)
WIDE = Size(1000, 1000, 1000)
SIZES = (USUAL, Size(2000, 2000, 20), Size(200, 200, 200), Size(61, 456, 23, (0.01, 0.05)))
"""The usual study, ten times its people, ten times its SNPs, and one that is awkward all round."""


def dataset(size: Size, missing: float = 0.0, kind: str = "", effect: float = 1.5) -> Dataset:
    """Draw independent SNPs, the first two of which interact. Cases come first, as fiuncho needs.

    Args:
        size: How many to draw.
        missing: The share of calls to lose.
        kind: Any of the words trait, matched, covariates (two) and exposures (two of ten levels).
        effect: About the log odds ratio of carrying both minor alleles.
    """
    rng, people = np.random.default_rng(1), size.cases + size.controls
    maf = rng.uniform(*size.maf, size.snps).astype(np.float32)
    calls = np.zeros((people, size.snps), np.int8)
    for _ in range(2):
        calls += rng.random(calls.shape, np.float32) < maf
    liability = effect * (calls[:, :2] > 0).all(axis=1) + rng.logistic(size=people)
    calls, liability = calls[np.argsort(-liability)], -np.sort(-liability)
    exposures = [f"SNP{size.snps - 1}", f"SNP{size.snps}"] if "exposures" in kind else []
    calls[:, size.snps - len(exposures) :] = rng.integers(10, size=(people, len(exposures)))
    if missing:
        calls[rng.random(calls.shape, np.float32) < missing] = -1
    return Dataset(
        calls,
        liability if "trait" in kind else np.arange(people) < size.cases,
        exposures=dict.fromkeys(exposures, 10),
        covariates=rng.normal(size=(people, 2)) if "covariates" in kind else None,
        strata=np.arange(people) % size.cases if "matched" in kind else None,
    )
