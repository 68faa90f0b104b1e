"""One stepwise selection of penalised logistic regression, on one training set at one λ."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from powerstudy.kernels.plr import fit_subsets, forward, tie_margin
from powerstudy.kernels.vectors import LANES

_SAME_SCORE = 1e-5
"""The final model is the smallest within this of the best, as in stepPlr."""


class Training(NamedTuple):
    """The leading arguments of the kernel `forward`, which every λ shares."""

    calls: np.ndarray
    levels: int
    usable: np.ndarray
    outcome: np.ndarray
    rows: np.ndarray
    cost: float


class Submodel(NamedTuple):
    """The fit of some of a path's terms, which was one lane of a batch."""

    score: float
    deviance: float
    df: float
    batch: np.ndarray
    lane: int

    @property
    def effects(self) -> np.ndarray:
        """Cells × terms: the coefficient of the cell's column."""
        return self.batch[:, :-1, self.lane]

    @property
    def log_odds(self) -> np.ndarray:
        """One for each cell."""
        return self.batch[:, -1, self.lane]


class Path:
    """The terms of a forward pass, and the models that then compete to be the final one.

    A model is a set of bits, bit t standing for the t-th term to enter, so the null model is 0.

    Attributes:
        cell: The cell of each person, in training or not.
        scores: The score of each competing model, largest model first.
        final: The model chosen.
    """

    def __init__(self, training: Training, ridge: float, max_terms: int, backward: bool) -> None:
        self._training, self._ridge = training, ridge
        entered, self.cell, self._columns, self._widths = forward(*training, ridge, max_terms)
        self._masks, self._snps = entered.tolist()
        self._fits: dict[int, tuple[list[float], np.ndarray, int]] = {}
        self.scores = self._backward_scores() if backward else self._forward_scores()
        limit = min(self.scores.values()) + _SAME_SCORE
        self.final = min(model for model, score in self.scores.items() if score <= limit)

    def final_terms(self) -> dict[int, list[int]]:
        """The dataset's columns in each term of the final model, by the term's place of entry."""
        return {
            place: sorted(snp for bit, snp in enumerate(self._snps) if mask >> bit & 1)
            for place, mask in enumerate(self._masks)
            if self.final >> place & 1
        }

    def fit(self, model: int) -> Submodel:
        """Return the fit of any set of the terms."""
        if model not in self._fits:
            self._fit_batch([model])
        fits, batch, lane = self._fits[model]
        return Submodel(self._score(model), fits[lane], fits[LANES + lane], batch, lane)

    def _forward_scores(self) -> dict[int, float]:
        models = [(1 << count) - 2 for count in range(len(self._masks), 0, -1)]
        self._fit_batch(models)
        return {model: self._score(model) for model in models}

    def _backward_scores(self) -> dict[int, float]:
        masks, tie = tuple(self._masks), tie_margin(len(self._training.rows), self._ridge)
        model = (1 << len(masks)) - 2
        self._fit_batch(_below(model, masks))
        scores = {model: self._score(model)}
        while model:
            larger, best = model, math.inf
            for other in _removals(larger, masks):
                if other not in self._fits:
                    self._fit_batch(_below(larger, masks))
                if (score := self._score(other)) < best - tie:
                    best, model = score, other
            scores[model] = best
        return scores

    def _score(self, model: int) -> float:
        fits, _, lane = self._fits[model]
        return fits[lane] + self._training.cost * fits[LANES + lane]

    def _fit_batch(self, models: Sequence[int]) -> None:
        people = self._training.outcome, self._training.rows
        design = self.cell, self._columns, self._widths
        fits, effects = fit_subsets(*design, *people, self._ridge, np.array(models))
        values, batch = fits.tolist(), effects.reshape(len(self._columns), -1, LANES)
        for lane, model in enumerate(models):
            self._fits[model] = values, batch, lane


@lru_cache(4096)
def _removals(model: int, masks: tuple[int, ...]) -> tuple[int, ...]:
    """The models left by removing a term that no other contains, earliest entered first."""
    present = {term: mask for term, mask in enumerate(masks) if model >> term & 1}
    return tuple(
        model ^ 1 << term
        for term, mask in present.items()
        if sum(other & mask == mask for other in present.values()) == 1
    )


@lru_cache(4096)
def _below(model: int, masks: tuple[int, ...]) -> tuple[int, ...]:
    """One batch: the model, and the nearest of those that a backward pass from it may meet."""
    models = [model]
    for larger in models:
        models += [other for other in _removals(larger, masks) if other not in models]
        if len(models) >= LANES:
            break
    return tuple(models[:LANES])
