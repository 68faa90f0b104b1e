"""Draw multilocus genotypes given disease status, so that a rare disease costs no more."""

from collections.abc import Sequence

import numpy as np

from powerstudy.penetrance.model import Model

UNAFFECTED, AFFECTED, ANYONE = range(3)
"""The kinds of person: what is known of someone's status under one set of factors."""


class Lottery:
    """Many discrete distributions, one per row of weights, drawn from in one search."""

    def __init__(self, weights: np.ndarray) -> None:
        cumulative = weights.cumsum(axis=1)
        totals = cumulative[:, -1:]
        shares = np.divide(cumulative, totals, out=np.ones(weights.shape), where=totals > 0)
        self._bounds = (shares + np.arange(len(weights))[:, None]).ravel()[:-1]

    def draw(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Draw once from each of `rows`. The results index the flattened weights."""
        return self._bounds.searchsorted(rng.random(len(rows)) + rows, "right")


class Cells:
    """A model's cells, grouped into strata by the levels of the factors `given`.

    Attributes:
        weights: Kinds × strata: the share of the population that is of that kind and stratum.
    """

    def __init__(self, model: Model, given: Sequence[int] = ()) -> None:
        shape = model.penetrance.shape
        axes = [*given, *(axis for axis in range(len(shape)) if axis not in given)]
        self.strata = int(np.prod([shape[axis] for axis in given]))
        order = np.arange(model.penetrance.size).reshape(shape).transpose(axes).ravel()
        share, risk = model.frequencies.ravel()[order], model.penetrance.ravel()[order]
        if model.quantitative:
            risk = np.zeros_like(risk)
        weights = np.reshape([share * (1 - risk), share * risk, share], (3, self.strata, -1))
        self.weights = weights.sum(axis=2)
        self._stratum = Lottery(self.weights)
        self._cell = Lottery(weights.reshape(3 * self.strata, -1))
        self._levels = np.tile(np.indices(shape, np.int8).reshape(len(shape), -1)[:, order], 3)

    def draw_strata(self, kinds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return a stratum for each person."""
        return self._stratum.draw(kinds, rng) % self.strata

    def draw(
        self, kinds: np.ndarray, strata: np.ndarray | None, rng: np.random.Generator
    ) -> np.ndarray:
        """Return factors × people: the levels of people of these kinds, within these strata."""
        rows = kinds if strata is None else kinds * self.strata + strata
        return self._levels.take(self._cell.draw(rows, rng), axis=1)
