"""Two-step analyses: rankers choose SNPs, and another method searches among them.

The second step alone would be scored on SNPs that were chosen for fitting these very people. So
the filters are rerun inside each fold and permutation, and its own error and p-value are dropped.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from powerstudy.dataset import Dataset, Shape
from powerstudy.errors import InputError, inside
from powerstudy.finding import Finding
from powerstudy.methods.registry import Method
from powerstudy.resampling.folds import check_folds, cross_validate, fold_count

if TYPE_CHECKING:
    from powerstudy.methods.detector import Detector

DEFAULT_FOLDS = 10


class Filter(NamedTuple):
    """Keep the `keep` SNPs that `ranker` scores highest."""

    ranker: "Detector"
    keep: int


Filters = tuple[Filter, ...]


def behind_filters(filters: Filters, second: "Detector") -> Method:
    """Return the method that runs `second` on the SNPs that any of the filters keeps."""
    method = second.method
    error: Any = {"prediction_error"} if "predict" in method.gives else set()
    return replace(
        method,
        run=partial(_run, filters, second),
        statistic=partial(_statistic, filters, second),
        check=partial(_check, filters, second),
        search=method.search and partial(_search, filters, method.search),
        gives=method.gives - {"p_value", "prediction_error"} | error,
        missing="skipped",  # each step treats missing calls in its own way
        external=method.external or any(step.ranker.method.external for step in filters),
    )


def _run(
    filters: Filters, second: "Detector", data: Dataset, options: Any, rng: np.random.Generator
) -> Finding:
    finding = _two_steps(filters, second, data, rng)
    if finding.predict is None:
        return finding
    folds = getattr(options, "folds", DEFAULT_FOLDS)
    if not isinstance(folds, int):  # listed folds describe everyone, not a training set
        second = replace(second, options=replace(options, folds=fold_count(folds)))

    def fit(training: Dataset) -> Any:
        return _two_steps(filters, second, training, rng).predict

    error = cross_validate(data, fit, folds, rng, repeats=getattr(options, "repeats", 1))
    return replace(finding, prediction_error=error)


def _two_steps(
    filters: Filters, second: "Detector", data: Dataset, rng: np.random.Generator
) -> Finding:
    kept, standing = _filter(filters, data, rng)
    few = data.subset(snps=kept)
    finding = second.run(few, rng)
    scores = None
    if finding.scores is not None:
        # SNPs that were filtered out rank below the others, in the filters' order.
        scores = finding.scores.min() - standing
        scores[kept] = finding.scores
    predict = finding.predict
    ranks_only = {"ranks_only": True} if finding.details.get("ranks_only") else {}
    return replace(
        finding,
        scores=scores,
        prediction_error=None,
        p_value=None,
        details={"kept": few.names, "after_filtering": finding.details, **ranks_only},
        predict=predict and (lambda people: predict(people.subset(snps=kept))),
    )


def _statistic(
    filters: Filters, second: "Detector", data: Dataset, _: Any, rng: np.random.Generator
) -> float:
    few = data.subset(snps=_filter(filters, data, rng)[0])
    return second.statistic(second.prepared(few, rng), rng)


def _filter(
    filters: Filters, data: Dataset, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the kept columns, and each column's best rank as a multiple of a filter's `keep`."""
    standing = np.full(len(data.names), np.inf)
    for ranker, keep in filters:
        scores = ranker.run(data, rng).scores
        if scores is None:
            raise InputError(f"the filter {ranker.method.name} gave no scores")
        order = np.argsort(-scores, kind="stable")
        standing[order] = np.minimum(standing[order], np.arange(1, len(order) + 1) / keep)
    return np.flatnonzero(standing <= 1), standing


def _after(filters: Filters, shape: Shape) -> Shape:
    factors = min(shape.factors, sum(step.keep for step in filters))
    return replace(shape, factors=factors, exposures=min(shape.exposures, factors))


def _check(filters: Filters, second: "Detector", shape: Shape, options: Any) -> None:
    with inside("filter"):
        for step in filters:
            step.ranker.check(shape)
    if second.method.check:
        second.method.check(_after(filters, shape), options)
    check_folds(shape, getattr(options, "folds", DEFAULT_FOLDS))


def _search(filters: Filters, size: Callable[..., int], shape: Shape, options: Any) -> int:
    return size(_after(filters, shape), options)
