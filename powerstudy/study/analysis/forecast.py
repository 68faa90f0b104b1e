"""How long a search will take, from a trial on fewer SNPs."""

from collections.abc import Callable
from time import perf_counter

import numpy as np

from powerstudy.dataset import Dataset
from powerstudy.errors import InputError
from powerstudy.kernels.threads import limit_threads
from powerstudy.methods.detector import Detector

_FIRST_TRIAL = 8
_LONG_ENOUGH = 0.2
_WORTH_TIMING_IN_FULL = 2.0


def search_size(detector: Detector, data: Dataset) -> int | None:
    """The number of models that one run examines, if the method can say."""
    search = detector.method.search
    return search(data.shape, detector.options) if search else None


def seconds_per_search(
    detector: Detector, data: Dataset, clock: Callable[[], float] = perf_counter
) -> float:
    """Estimate the time of one search on one core, in about a second however large it is."""
    rng, factors = np.random.default_rng(0), len(data.names)
    size, compiled = _FIRST_TRIAL, False
    while True:
        few = data.subset(snps=slice(size)) if size < factors else data
        size *= 2
        if few is not data and not _fits(detector, few):
            continue
        few = detector.prepared(few, rng)
        with limit_threads(1):
            if not compiled:
                detector.statistic(few, rng)
                compiled = True
            start = clock()
            detector.statistic(few, rng)
            seconds = clock() - start
        growth = (search_size(detector, data) or 1) / (search_size(detector, few) or 1)
        estimate = seconds * max(growth, factors / len(few.names))
        if len(few.names) == factors or (
            seconds > _LONG_ENOUGH and estimate > _WORTH_TIMING_IN_FULL
        ):
            return estimate


def _fits(detector: Detector, data: Dataset) -> bool:
    try:
        detector.check(data.shape)
    except InputError:
        return False
    return True
