"""The random disease models on which `bayes` was developed. None comes from a paper."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

import numpy as np

from powerstudy import Dataset

Generator = np.random.Generator
_CODINGS = np.array([[0, 1, 1], [0, 0, 1], [0, 0.5, 1], [0, 1, 0], [1, 0, 0], [1, 1, 0]])
_CODING_CHANCES = [0.3, 0.25, 0.25, 0.08, 0.06, 0.06]


@dataclass(frozen=True)
class Scenario:
    """A penetrance table and the study that is to find it."""

    kind: str
    maf: np.ndarray
    penetrance: np.ndarray
    cases: int
    controls: int

    def draw(self, rng: Generator, snps: int = 20) -> tuple[Dataset, set[str]]:
        """One dataset, and the names of its causal SNPs."""
        people, loci = self.cases + self.controls, len(self.maf)
        shares = _class_shares(self.penetrance, _frequencies(self.maf))
        sizes = self.cases, self.controls
        cells = [rng.choice(3**loci, n, p=p.ravel()) for n, p in zip(sizes, shares, strict=True)]
        calls = (rng.random((2, people, snps)) < np.resize(self.maf, snps)).sum(axis=0)
        causal = rng.choice(snps, loci, replace=False)
        calls[:, causal] = np.transpose(np.unravel_index(np.concatenate(cells), (3,) * loci))
        data = Dataset(calls, np.arange(people) < self.cases)
        return data, {data.names[column] for column in causal}


def scenarios(seed: int, each: int) -> list[Scenario]:
    """`each` scenarios of every kind for two loci and for three, and as many of one locus."""
    rng = np.random.default_rng(seed)
    plan = [("additive", 1), *((kind, loci) for kind in _KINDS for loci in (2, 3))]
    return [_scenario(kind, loci, rng) for kind, loci in plan for _ in range(each)]


def _scenario(kind: str, loci: int, rng: Generator) -> Scenario:
    """Draw models until one can be scaled to a middling strength and needs all of its loci."""
    cases, controls = [(200, 200), (200, 200), (500, 500), (100, 400)][rng.integers(4)]
    strength = rng.uniform(0.6, 1.6) * (12, 24, 42)[loci - 1]
    while True:
        maf = np.resize(rng.choice([0.1, 0.2, 0.3, 0.4, 0.5], rng.choice([1, loci])), loci)
        frequencies = _frequencies(maf)
        shape = _KINDS[kind](frequencies, rng)
        shape = (shape - np.sum(shape * frequencies)) / max(np.ptp(shape), 1e-9)
        prevalence = rng.choice([0.02, 0.1, 0.3])
        on_logits = kind != "pure" and rng.random() < 0.7
        for size in np.geomspace(0.2, 6, 40):
            penetrance = prevalence * (1 + size * shape)
            if on_logits:
                penetrance = 1 / (1 + (1 / prevalence - 1) * np.exp(-size * shape))
            if penetrance.min() < 0 or penetrance.max() > 1:
                break
            sick, well = _class_shares(penetrance, frequencies)
            tables = np.array([cases * sick, controls * well])
            if (whole := _noncentrality(tables)) >= strength:
                parts = (_noncentrality(tables.sum(axis=1 + locus)) for locus in range(loci))
                if max(parts) < 0.8 * whole:
                    return Scenario(kind, maf, penetrance, cases, controls)
                break


def _coded(loci: int, rng: Generator) -> list[np.ndarray]:
    """A coding of each locus over the cells; half of the time all loci share one."""
    chosen = np.resize(rng.choice(6, rng.choice([1, loci]), p=_CODING_CHANCES), loci)
    return [_CODINGS[c][level] for c, level in zip(chosen, np.indices((3,) * loci), strict=True)]


def _effect(rng: Generator) -> float:
    return float(rng.uniform(0.6, 1.4) * rng.choice([1, -1], p=[0.85, 0.15]))


def _sparse(frequencies: np.ndarray, rng: Generator) -> np.ndarray:
    """Raised risk in a product of codings, in a few random cells, or past a count of alleles."""
    style, loci = rng.random(), frequencies.ndim
    if style < 0.5:
        return np.prod(_coded(loci, rng), axis=0)
    if style < 0.8:
        return 1.0 * (rng.random(frequencies.shape) < rng.uniform(0.1, 0.4))
    return 1.0 * (np.indices(frequencies.shape).sum(axis=0) >= rng.integers(2, 2 * loci))


def _additive(frequencies: np.ndarray, rng: Generator) -> np.ndarray:
    """Main effects alone."""
    return np.sum([_effect(rng) * coded for coded in _coded(frequencies.ndim, rng)], axis=0)


def _pure(frequencies: np.ndarray, rng: Generator) -> np.ndarray:
    """A random table in which no smaller set of loci has any effect."""
    shape = rng.random(frequencies.shape)
    for axis in range(shape.ndim):
        weights = frequencies / frequencies.sum(axis=axis, keepdims=True)
        shape = shape - np.sum(shape * weights, axis=axis, keepdims=True)
    return shape


def _mixed(frequencies: np.ndarray, rng: Generator) -> np.ndarray:
    """A random choice of main effects and products, or else a wholly random table."""
    if rng.random() < 0.25:
        return rng.normal(size=frequencies.shape)
    coded, shape = _coded(frequencies.ndim, rng), np.zeros(frequencies.shape)
    for order in range(1, shape.ndim + 1):
        if rng.random() < 0.2:
            coded = _coded(shape.ndim, rng)
        for members in combinations(coded, order):
            shape += (rng.random() < 0.6) * order * _effect(rng) * np.prod(members, axis=0)
    return shape


_KINDS: dict[str, Callable[[np.ndarray, Generator], np.ndarray]] = {
    "sparse": _sparse,
    "additive": _additive,
    "pure": _pure,
    "mixed": _mixed,
}


def _frequencies(maf: np.ndarray) -> np.ndarray:
    return reduce(
        np.multiply.outer, [np.array([(1 - q) ** 2, 2 * q * (1 - q), q * q]) for q in maf]
    )


def _class_shares(penetrance: np.ndarray, frequencies: np.ndarray) -> list[np.ndarray]:
    joint = frequencies * penetrance, frequencies * (1 - penetrance)
    return [part / part.sum() for part in joint]


def _noncentrality(tables: np.ndarray) -> float:
    """The G² of the expected counts, classes × cells."""
    counts = tables.reshape(2, -1) + 1e-12
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return float(2 * np.sum(counts * np.log(counts / expected)))
