"""A disease or trait model: one value and one frequency per multilocus genotype."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Model:
    """A penetrance table with the population it applies to.

    Attributes:
        name: The catalog name or the file.
        loci: The name of each factor.
        maf: The minor allele frequency of each factor; None for an exposure.
        penetrance: One axis per factor, indexed by the count of minor alleles or the level of
            the exposure. For a quantitative trait it holds the means.
        frequencies: The probability of each cell in the population.
        sd: The standard deviation of a quantitative trait within a cell; None for a disease.
    """

    name: str
    loci: tuple[str, ...]
    maf: tuple[float | None, ...]
    penetrance: np.ndarray
    frequencies: np.ndarray
    sd: float | None = None
    description: str = ""
    citations: tuple[str, ...] = ()

    @property
    def prevalence(self) -> float:
        """The share of the population affected, or the mean of a trait."""
        return float((self.frequencies * self.penetrance).sum())
