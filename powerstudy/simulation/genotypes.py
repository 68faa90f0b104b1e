"""Draw SNPs in Hardy-Weinberg proportions, alone or in linkage disequilibrium with others."""

from collections.abc import Iterator

import numpy as np

from powerstudy.errors import Infeasible

_CALLS_AT_ONCE = 1 << 17
_TOP = 2**32


def bands(people: int, columns: int, size: int = _CALLS_AT_ONCE) -> Iterator[slice]:
    """Yield a few rows at a time, so that temporary arrays stay small."""
    rows = max(1, size // columns)
    for start in range(0, people, rows):
        yield slice(start, start + rows)


def slabs(calls: np.ndarray, size: int = _CALLS_AT_ONCE) -> Iterator[np.ndarray]:
    """Yield a view of each of an array's `bands`."""
    for rows in bands(len(calls), calls.shape[1], size):
        yield calls[rows]


def tickets(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Return uniform 32-bit numbers, at a quarter of the cost of floats."""
    count = shape[0] * shape[1]
    return rng.bit_generator.random_raw((count + 1) // 2).view(np.uint32)[:count].reshape(shape)


def cutoff(probability: np.ndarray | float) -> np.ndarray:
    """Return the number that a ticket falls below with this probability."""
    return np.clip(np.rint(np.multiply(probability, _TOP)), 0, _TOP - 1).astype(np.uint32)


def allele_cutoffs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Stack the cutoffs for one minor allele or more, and for two, given each copy's chance."""
    return cutoff(np.array([first + second - first * second, first * second]))


def genotypes(
    shape: tuple[int, ...],
    cutoffs: np.ndarray,
    rng: np.random.Generator,
    out: np.ndarray | None = None,
) -> np.ndarray:
    """Draw int8 genotypes from `allele_cutoffs` that broadcast against `shape`."""
    drawn = tickets(shape, rng)
    carrier, double = (drawn < cutoffs[0]).view(np.int8), (drawn < cutoffs[1]).view(np.int8)
    return np.add(carrier, double, out=out)


def linked_cutoffs(maf: np.ndarray, partner_maf: np.ndarray, r2: float) -> np.ndarray:
    """Return 2 × SNPs × 3 cutoffs for SNPs of `maf`, by the genotype of each one's partner.

    On each haplotype the minor alleles go together, with correlation √r2.
    """
    spread = np.sqrt(maf * (1 - maf) * partner_maf * (1 - partner_maf))
    most = ((np.minimum(maf, partner_maf) - maf * partner_maf) / spread) ** 2
    if r2 > most.min(initial=1) + 1e-9:
        worst = most.argmin()
        raise Infeasible(
            f"r² {r2:g} is out of reach between MAFs {partner_maf[worst]:g} and {maf[worst]:g}; "
            f"they allow at most {np.floor(most[worst] * 1000 + 1e-6) / 1000:g}"
        )
    excess = np.sqrt(r2) * spread
    on_major, on_minor = maf - excess / (1 - partner_maf), maf + excess / partner_maf
    return allele_cutoffs(
        np.stack([on_major, on_minor, on_minor], axis=1),
        np.stack([on_major, on_major, on_minor], axis=1),
    )


def linked(partners: np.ndarray, cutoffs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw a SNP beside each column of `partners`, from `linked_cutoffs`."""
    places = partners + 3 * np.arange(partners.shape[1])
    return genotypes(partners.shape, cutoffs.reshape(2, -1).take(places, axis=1), rng)
