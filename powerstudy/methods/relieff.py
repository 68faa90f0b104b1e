"""ReliefF: rank SNPs by how well they tell each person from their nearest unlike neighbours.

Kononenko (1994), Estimating attributes: analysis and extensions of RELIEF, European Conference on
Machine Learning, 171-182.

`scores` lie in [-1, 1]: the mismatch rate among the nearest of the other class, less that among
the nearest of one's own, averaged over people. `statistic` is the largest. Nothing is `selected`.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from powerstudy.dataset import Dataset
from powerstudy.finding import Finding
from powerstudy.methods._relief import check_size, relief
from powerstudy.methods.registry import Method
from powerstudy.settings import Count, Fraction


@dataclass(frozen=True)
class Options:
    """Options of `relieff`.

    Attributes:
        neighbours: How many to take from each class; below 1, the share of all people to take
            from the two together.
    """

    neighbours: Count | Fraction = 100


def run(data: Dataset, options: Options, rng: np.random.Generator) -> Finding:
    count = options.neighbours if options.neighbours >= 1 else options.neighbours * len(data) / 2
    return relief(data, partial(_nearest, min(max(int(count), 1), len(data))))


def _nearest(count: int, distances: np.ndarray, alike: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Flag the `count` nearest on each side. Ties go to earlier rows; oneself comes last."""
    distances[np.arange(len(rows)), rows] = 1.5
    # Signed closeness puts the nearest alike at one end of the order and the nearest unlike at
    # the other. The steps that break ties are the smallest that survive rounding.
    closeness = np.subtract(3 - np.arange(distances.shape[1]) * 2.0**-49, distances, out=distances)
    closeness *= 2 * alike.view(np.int8) - 1
    order = np.partition(closeness, count - 1, axis=1)
    unlike_limit = np.minimum(order[:, count - 1, None], 0)
    order.partition(-count, axis=1)
    alike_limit = np.maximum(order[:, -count, None], 0)
    return (closeness <= unlike_limit) | (closeness >= alike_limit)


METHOD = Method(
    name="relieff",
    summary="Rank SNPs by comparing each person with their nearest neighbours in each class",
    citation="Kononenko (1994), European Conference on Machine Learning, 171-182",
    options=Options,
    run=run,
    takes={"binary", "quantitative", "exposures"},
    gives={"scores"},
    missing="skipped",
    check=check_size,
    search=lambda shape, options: shape.factors,
)
