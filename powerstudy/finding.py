"""What a method reports about one dataset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from powerstudy.dataset import Dataset

NO_ASSOCIATION = "no association"
NO_INTERACTION = "no interaction beyond main effects"


class Interaction(NamedTuple):
    """A set of factors with its statistic. `p_value` is nominal: it ignores the search."""

    snps: tuple[str, ...]
    statistic: float
    p_value: float | None = None


class _NotGiven(tuple[str, ...]):
    """Empty, but to be told from the empty selection of a method that selects."""


@dataclass(frozen=True, eq=False)
class Finding:
    """A method's answer. Whatever a method does not give is empty or None.

    Attributes:
        selected: Names of the factors in the final model.
        scores: One number per column, larger for a better SNP; never NaN.
        interactions: Sets of factors, best first.
        statistic: The strength of the whole finding, larger is stronger. Permutation tests and
            size-matched thresholds compare it with its values on null data.
        prediction_error: Cross-validated. For cases and controls it is one minus the balanced
            accuracy; for a trait, the share of its variance left unexplained.
        p_value: A p-value that allows for the whole search.
        null: The hypothesis that `p_value` tests.
        details: Whatever else the method has to say; see its reference entry.
        predict: Maps a dataset with the same columns to one number per person: the expected
            trait, or a risk in [0, 1] that is above 0.5 for a predicted case when cases and
            controls are weighted equally.
    """

    selected: tuple[str, ...] = _NotGiven()
    scores: np.ndarray | None = field(default=None, repr=False)
    interactions: Sequence[Interaction] = field(default=(), repr=False)
    statistic: float | None = None
    prediction_error: float | None = None
    p_value: float | None = None
    null: str = NO_ASSOCIATION
    details: dict[str, Any] = field(default_factory=dict, repr=False)
    predict: Callable[[Dataset], np.ndarray] | None = field(default=None, repr=False)
